package dev.tegula.testing;

import com.google.common.collect.Multiset;
import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.StoreLockedException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.testing.SimulatedDisk.Operation;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One store's use of a {@link SimulatedDisk}. Everything happens under the disk's monitor. */
final class SimulatedStorage implements Storage {
  private static final String LOCK = "the lock";

  private final SimulatedDisk disk;
  private final SimulatedDisk.Observer observer;

  /** What the names of its handles start with. */
  private final String owner;

  /** What the disk's names for its files start with. */
  private final String directory;

  private boolean locked;

  SimulatedStorage(
      SimulatedDisk disk, SimulatedDisk.Observer observer, String owner, String directory) {
    this.disk = disk;
    this.directory = directory;
    this.owner = owner;
    this.observer = observer;
  }

  static SimulatedDisk diskOf(Storage storage) {
    return ((SimulatedStorage) storage).disk;
  }

  private <T> T get(Operation operation, String name, Supplier<T> action) {
    synchronized (disk) {
      disk.require(locked || !operation.writes(), "a write without the lock");
      observer.before(operation, name);
      return action.get();
    }
  }

  private void run(Operation operation, String name, Runnable action) {
    get(
        operation,
        name,
        () -> {
          action.run();
          return null;
        });
  }

  @Override
  public List<String> list() {
    return get(Operation.LIST, "", () -> disk.namesIn(directory));
  }

  @Override
  public void lock() {
    synchronized (disk) {
      if (disk.handles().contains(directory + LOCK)) {
        throw new StoreLockedException("The simulated disk is in use.");
      }
      locked = disk.handles().add(directory + LOCK);
    }
  }

  @Override
  public WritableFile create(String own, Placement placement) {
    String name = directory + own;
    return get(
        Operation.CREATE,
        name,
        () -> {
          disk.requireUnmapped("create", name);
          SimulatedFile file = new SimulatedFile(new byte[0]);
          disk.change(null, name, file);
          return new Writer(name, file);
        });
  }

  @Override
  public WritableFile reopen(String own, Placement placement) {
    String name = directory + own;
    return get(Operation.OPEN, name, () -> new Writer(name, existing(name)));
  }

  @Override
  public void truncate(String own, long size) {
    String name = directory + own;
    run(
        Operation.DELETE,
        name,
        () -> {
          if (size < existing(name).size()) {
            disk.requireUnmapped("truncate", name);
          }
          existing(name).truncate((int) size);
        });
  }

  private SimulatedFile existing(String name) {
    if (disk.file(name) == null) {
      throw new CorruptionException(name + " is missing.");
    }
    return disk.file(name);
  }

  @Override
  public ReadableFile open(String own) {
    String name = directory + own;
    return get(Operation.OPEN, name, () -> new Reader(name, existing(name)));
  }

  @Override
  public void rename(String from, String to) {
    run(
        Operation.RENAME,
        from,
        () -> {
          disk.requireReplaceable(directory + to);
          disk.change(directory + from, directory + to, disk.file(directory + from));
        });
  }

  @Override
  public void delete(String own) {
    String name = directory + own;
    run(
        Operation.DELETE,
        name,
        () -> {
          disk.require(!disk.handles().contains(name), "a deletion of a file that is open");
          disk.requireUnmapped("delete", name);
          if (disk.file(name) != null) {
            disk.change(name, null, disk.file(name));
          }
        });
  }

  @Override
  public void syncNames() {
    run(Operation.SYNC_NAMES, "", () -> disk.syncNames(directory));
  }

  @Override
  public long freeBytes() {
    return disk.reportedFree();
  }

  @Override
  public String location() {
    return directory.isEmpty() ? "the simulated disk" : "the simulated log directory";
  }

  @Override
  public void close() {
    synchronized (disk) {
      if (locked) {
        locked = !disk.handles().remove(directory + LOCK);
      }
    }
  }

  /** Something that must be closed exactly once, and not used afterwards. */
  private class Handle implements AutoCloseable {
    final String name;
    private boolean open = true;

    private final Multiset<SimulatedFile> kind;
    final SimulatedFile file;

    Handle(String name, SimulatedFile file, Multiset<SimulatedFile> kind) {
      this.name = name;
      this.file = file;
      this.kind = kind;
      kind.add(file);
      disk.handles().add(owner + name);
    }

    void requireOpen() {
      disk.require(open, "a use of a closed file");
    }

    @Override
    public void close() {
      synchronized (disk) {
        requireOpen();
        kind.remove(file);
        open = !disk.handles().remove(owner + name);
      }
    }
  }

  private final class Writer extends Handle implements WritableFile {
    Writer(String name, SimulatedFile file) {
      super(name, file, disk.opened());
    }

    /** On a failure, leaves the file in the worst state that the contract allows. */
    private void attempt(Operation operation, Runnable action, Runnable onFailure) {
      synchronized (disk) {
        requireOpen();
        try {
          run(operation, name, action);
        } catch (StoreException e) {
          onFailure.run();
          throw e;
        }
      }
    }

    @Override
    public void append(byte[] bytes, int offset, int length) {
      attempt(
          Operation.APPEND,
          () -> {
            if (length > disk.free()) {
              throw new StoreFullException("No space to write " + name + ".");
            }
            file.append(bytes, offset, length);
          },
          () -> {
            file.append(
                bytes, offset, (int) Math.min(length % 3 == 0 ? length : length / 2, disk.free()));
            file.flush();
          });
    }

    @Override
    public void flush() {
      attempt(Operation.FLUSH, file::flush, () -> {});
    }

    @Override
    public void sync() {
      attempt(Operation.SYNC, file::sync, file::failSync);
    }

    @Override
    public void close() {
      synchronized (disk) {
        super.close();
        file.dropUnflushed();
      }
    }
  }

  private final class Reader extends Handle implements ReadableFile {
    private final long size;

    Reader(String name, SimulatedFile file) {
      super(name, file, disk.opened());
      this.size = file.readable().limit();
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public void read(long position, byte[] into, int offset, int length) {
      run(
          Operation.READ,
          name,
          () -> {
            requireOpen();
            ByteBuffer bytes = name.endsWith(".log") ? file.appended() : file.readable();
            if (position + length > bytes.limit()) {
              throw new CorruptionException(name + " is cut short, at offset " + size() + ".");
            }
            bytes.get((int) position, into, offset, length);
          });
    }

    @Override
    public Optional<Mapping> map(long position, int length) {
      if (!owner.isEmpty() && disk.hasWindowsRules()) {
        return Optional.empty(); // A follower maps nothing there.
      }
      return get(
          Operation.MAP,
          name,
          () -> {
            byte[] copy = new byte[length];
            file.readable().get((int) position, copy);
            return Optional.of(new Copy(name, file, copy));
          });
    }
  }

  /** A mapping that turns to garbage when closed, so that a late read shows. */
  private final class Copy extends Handle implements Mapping {
    private final byte[] bytes;

    Copy(String name, SimulatedFile file, byte[] bytes) {
      super(name, file, disk.mapped());
      this.bytes = bytes;
    }

    @Override
    public ByteBuffer bytes() {
      return ByteBuffer.wrap(bytes);
    }

    @Override
    public void close() {
      super.close();
      Arrays.fill(bytes, (byte) 0xDB);
    }
  }
}
