package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.tegula.testing.ManualClock;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads among many dead entries, which they must get past without visiting each. */
@ExtendWith(NoLeaks.class)
class DeadKeysTest {
  private static final int KEYS = 3000;

  private final SimulatedDisk disk = new SimulatedDisk();
  private final ManualClock clock = new ManualClock();

  private Store open(SimulatedDisk on, long memtableSize) {
    return Simulation.open(
        on.storage(),
        Options.builder()
            .clock(clock)
            .memtableSize(memtableSize)
            .tableSize(16 << 10)
            .levelBase(64 << 10)
            .set("read.mode", "positional")
            .build());
  }

  private static byte[] first(Cursor cursor) {
    try (cursor) {
      return cursor.next() ? cursor.key() : null;
    }
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aScanSeeksPastDeletedKeys(boolean byRange, boolean forward) {
    try (Store store = open(disk, 8 << 20)) {
      IntStream.range(0, 10_000).forEach(i -> store.put(key(i), value(i, 100)));
      store.compact();
      Supplier<Cursor> scan =
          () ->
              forward
                  ? store.scan(KeyRange.atLeast(key(1)))
                  : store.scanReverse(KeyRange.below(key(9999)));
      if (byRange) {
        store.deleteRange(KeyRange.between(key(1), key(9999)));
      } else {
        IntStream.range(1, 9999).forEach(i -> store.delete(key(i)));
        first(scan.get());
      }
      store.put(key(20_000), key(0));

      AtomicInteger reads = new AtomicInteger();
      disk.observe(
          (operation, name) -> reads.addAndGet(operation == SimulatedDisk.Operation.READ ? 1 : 0));
      assertThat(first(scan.get())).isEqualTo(key(forward ? 9999 : 0));
      assertThat(reads).as("reads, of about 300 blocks").hasValueLessThan(20);
    }
  }

  @Test
  void skippingNeverChangesWhatAScanFinds() {
    Seeds.spend(
        20,
        "histories of long runs of deletes",
        seed -> {
          new History(seed).run();
          return 1;
        });
  }

  /** Keeps each live key's expiry, and a snapshot with the keys that it should see. */
  private final class History {
    private final Random random;
    private final NavigableMap<Integer, Instant> model = new TreeMap<>();
    private NavigableSet<Integer> held;
    private Snapshot snapshot;

    History(long seed) {
      random = new Random(seed);
    }

    void run() {
      try (Store store = open(new SimulatedDisk(), random.nextBoolean() ? 64 << 10 : 8 << 20)) {
        takeSnapshot(store);
        for (int step = 0; step < 150; step++) {
          change(store);
          for (int scan = 0; scan < 4; scan++) {
            check(store, live());
            check(snapshot, held);
          }
        }
        snapshot.close();
      }
    }

    private NavigableSet<Integer> live() {
      return new TreeSet<>(Maps.filterValues(model, clock.instant()::isBefore).keySet());
    }

    private void takeSnapshot(Store store) {
      if (snapshot != null) {
        snapshot.close();
      }
      snapshot = store.snapshot();
      held = live();
    }

    private void change(Store store) {
      int from = random.nextInt(KEYS);
      int to = from + 1 + random.nextInt(random.nextBoolean() ? 2 : 900);
      switch (random.nextInt(12)) {
        case 0, 1, 2, 3 -> {
          Duration life = Duration.ofSeconds(random.nextBoolean() ? 5 : 1_000_000);
          for (int i = from; i < to; i++) {
            store.put(key(i), key(i), life);
            model.put(i, clock.instant().plus(life));
          }
        }
        case 4, 5, 6 -> {
          IntStream.range(from, to).forEach(i -> store.delete(key(i)));
          model.subMap(from, to).clear();
        }
        case 7 -> {
          store.deleteRange(KeyRange.between(key(from), key(to)));
          model.subMap(from, to).clear();
        }
        case 8 -> clock.advance(Duration.ofSeconds(3));
        case 9 -> takeSnapshot(store);
        case 10 -> store.flush();
        default -> {
          store.load(List.of(Map.entry(key(from), key(from))).iterator());
          model.put(from, Instant.MAX);
        }
      }
    }

    private void check(StoreReader reader, NavigableSet<Integer> keys) {
      int from = random.nextBoolean() ? 0 : random.nextInt(KEYS);
      int to = from + random.nextInt(2 * KEYS);
      boolean forward = random.nextBoolean();
      KeyRange range =
          to > KEYS + 900 ? KeyRange.atLeast(key(from)) : KeyRange.between(key(from), key(to));
      NavigableSet<Integer> within = keys.subSet(from, true, to, false);
      try (Cursor cursor = forward ? reader.scan(range) : reader.scanReverse(range)) {
        for (int expected : forward ? within : within.descendingSet()) {
          if (!cursor.next() || !Arrays.equals(cursor.key(), key(expected))) {
            throw new AssertionError(
                "A scan missed key " + expected + ", or found a dead one first.");
          }
        }
        assertThat(cursor.next()).isFalse();
      }
    }
  }
}
