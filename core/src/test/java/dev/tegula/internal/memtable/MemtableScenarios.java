package dev.tegula.internal.memtable;

import static dev.tegula.lincheck.Scenario.require;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.lincheck.Scenario;
import java.util.List;

/**
 * Scenarios which check that a get or a cursor sees exactly the writes up to its sequence number,
 * while the writer adds more.
 */
public final class MemtableScenarios {
  public static final List<Class<? extends Scenario>> ALL =
      List.of(Gets.class, ForwardScan.class, ReverseScan.class, ScanWhileSorting.class);

  /** Every hash is zero, so all keys are in one chain of the hash index. */
  private static final KeyOrder ORDER = new KeyOrder(1, false, 0);

  /**
   * The key of each write, whose value is its sequence number. The writer's are the last three: a
   * key between two others, an overwrite, and a key before all others.
   */
  private static final String WRITES = "bdefcda";

  private static final int PRELOADED = 4;

  private MemtableScenarios() {}

  /** Returns the value of a key after so many writes, or zero if it has none. */
  private static int expected(char key, int sequence) {
    return WRITES.lastIndexOf(key, sequence - 1) + 1;
  }

  private abstract static class Fixture implements Scenario {
    final Memtable memtable = new Memtable(1 << 10, ORDER);
    private final int[] staged = new int[WRITES.length() + 1];
    private volatile int published;

    /**
     * Stages every write here, since no reader can see that step and it would dilute the search.
     */
    Fixture() {
      for (int sequence = 1; sequence <= WRITES.length(); sequence++) {
        Batch batch = new Batch();
        batch.add(new byte[] {(byte) WRITES.charAt(sequence - 1)}, new byte[] {(byte) sequence});
        staged[sequence] = memtable.stage(batch, sequence, Memtable.NO_THRESHOLD);
      }
      writeUpTo(PRELOADED);
    }

    final void writeUpTo(int last) {
      for (int sequence = published + 1; sequence <= last; sequence++) {
        memtable.link(staged[sequence], 0);
        published = sequence;
      }
    }

    final void writeRest() {
      writeUpTo(WRITES.length());
    }

    final void get(char key) {
      int sequence = published;
      GetContext lookup = ORDER.lookup(new byte[] {(byte) key}, sequence);
      memtable.get(lookup);
      int found = lookup.isFound() ? lookup.found.copyValue()[0] : 0;
      require(found == expected(key, sequence), "A get found the wrong version, or none.");
    }

    final void scan(Direction direction) {
      int sequence = published;
      EntryCursor cursor = memtable.versionsAt(sequence, direction);
      Entry entry = cursor.seek(null);
      for (char key : (direction == Direction.FORWARD ? "abcdef" : "fedcba").toCharArray()) {
        int value = expected(key, sequence);
        if (value != 0) {
          require(entry != null && entry.key[0] == key, "A cursor missed a key, or had an extra.");
          require(entry.copyValue()[0] == value, "A cursor found the wrong version.");
          entry = cursor.next();
        }
      }
      require(entry == null, "A cursor went past the last key.");
    }

    @Override
    public final void finish() {
      scan(Direction.FORWARD);
      memtable.close();
    }
  }

  private static final class Gets extends Fixture {
    @Override
    public List<Runnable> threads() {
      Runnable reader =
          () -> {
            get('d');
            get('c');
          };
      return List.of(this::writeRest, reader);
    }
  }

  private static final class ForwardScan extends Fixture {
    ForwardScan() {
      memtable.sort();
    }

    @Override
    public List<Runnable> threads() {
      return List.of(this::writeRest, () -> scan(Direction.FORWARD));
    }
  }

  private static final class ReverseScan extends Fixture {

    @Override
    public List<Runnable> threads() {
      return List.of(this::writeRest, () -> scan(Direction.REVERSE));
    }
  }

  /** Another thread sorts the new keys while the reader needs them. */
  private static final class ScanWhileSorting extends Fixture {
    @Override
    public List<Runnable> threads() {
      Runnable writer =
          () -> {
            writeUpTo(PRELOADED + 1);
            memtable.sort();
          };
      return List.of(writer, () -> scan(Direction.FORWARD));
    }
  }
}
