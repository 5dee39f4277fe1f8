package dev.tegula.internal.read;

import static dev.tegula.lincheck.Scenario.require;

import dev.tegula.internal.blob.WalBlobs;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.lincheck.Scenario;
import dev.tegula.spi.ReadableFile;
import dev.tegula.testing.SimulatedDisk;
import java.util.List;
import java.util.Map;

/**
 * Scenarios which check that nothing is freed while a reader has it pinned, and all is freed in the
 * end.
 */
public final class ReadStatesScenarios {
  public static final List<Class<? extends Scenario>> ALL =
      List.of(TwoReaders.class, Flush.class, Close.class);

  private static final KeyOrder ORDER = new KeyOrder(1, false, -1);

  /** The first and last of the four pin stripes that a JVM with one processor has. */
  private static final int FIRST_STRIPE = 32;

  private static final int OTHER_STRIPE = 128;

  private ReadStatesScenarios() {}

  /**
   * A store with one file, which is in the first version only, and one memtable. As in the engine,
   * garbage is collected only after a commit or when a reader asks for it.
   */
  private abstract static class Fixture implements Scenario {
    final ReadStates states = new ReadStates(ORDER, this::collect);
    final SimulatedDisk disk = SimulatedDisk.holding(Map.of(FileNames.PLAIN.log(1), new byte[0]));
    final WalFiles walFiles = new WalFiles(disk.storage(), 1, FileNames.PLAIN);
    final MemtableHandle memtable = memtable(1);
    final MemtableHandle nextMemtable = memtable(2);
    volatile int timesFileFreed;
    volatile boolean drained;

    private final Version withFile =
        new Version(
            Version.EMPTY.order(),
            Version.EMPTY.tables(),
            List.of(),
            Version.EMPTY.blobs(),
            Version.EMPTY.state(),
            0);

    /** Freeing the memtable closes this, after which its handle would open another. */
    private final ReadableFile segment = memtable.values().hold();

    Fixture() {
      states.add(memtable);
      states.install(withFile, null, List.of());
      collect();
    }

    private MemtableHandle memtable(long number) {
      return new MemtableHandle(new Memtable(1, ORDER), new WalBlobs(walFiles, number), number);
    }

    final void collect() {
      states.takeGarbage().forEach(Runnable::run);
    }

    @SuppressWarnings("ReferenceEquality") // The two versions are equal, but not the same.
    private boolean hasFile(Version version) {
      return version == withFile;
    }

    final void dropFile() {
      TreeVersions.ObsoleteFile file = new TreeVersions.ObsoleteFile(this::hasFile, this::freeFile);
      states.install(Version.EMPTY, null, List.of(file));
      collect();
    }

    private synchronized void freeFile() {
      timesFileFreed++;
    }

    /** Takes a stripe, since a thread's own would differ from run to run. */
    final void read(int stripe) {
      ReadState state = states.pin(stripe);
      try {
        require(!hasFile(state.version()) || timesFileFreed == 0, "A pinned file was freed.");
        require(
            !state.unflushed.contains(memtable) || memtable.values().hold() == segment,
            "A pinned memtable was freed.");
        require(!drained, "Closing did not wait for a reader.");
      } finally {
        states.unpin(state, stripe);
      }
    }
  }

  /** Whichever reader leaves last must ask for the collection. */
  private static final class TwoReaders extends Fixture {
    @Override
    public List<Runnable> threads() {
      return List.of(this::dropFile, () -> read(FIRST_STRIPE), () -> read(OTHER_STRIPE));
    }

    @Override
    public void finish() {
      require(timesFileFreed == 1, "The file was not freed exactly once.");
    }
  }

  /** The memtable is in two replaced states, and a pin on either must keep it. */
  private static final class Flush extends Fixture {
    @Override
    public List<Runnable> threads() {
      Runnable flush =
          () -> {
            states.add(nextMemtable);
            states.install(Version.EMPTY, memtable, List.of());
            collect();
          };
      return List.of(flush, () -> read(OTHER_STRIPE));
    }

    @Override
    public void finish() {
      disk.assertReleased();
    }
  }

  /** A reader either is refused or finishes before the memtable is freed. */
  private static final class Close extends Fixture {
    @Override
    public List<Runnable> threads() {
      Runnable close =
          () -> {
            states.shut();
            states.drain();
            drained = true;
          };
      Runnable read =
          () -> {
            try {
              read(FIRST_STRIPE);
            } catch (IllegalStateException e) {
              require(states.isShut(), "A pin was refused while the store was open.");
            }
          };
      return List.of(close, read);
    }

    @Override
    public void finish() {
      disk.assertReleased();
    }
  }
}
