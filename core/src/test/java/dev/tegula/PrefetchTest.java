package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tegula.testing.Data;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading ahead, on a disk whose reads take simulated time. */
class PrefetchTest {
  private static final int KEYS = 600;
  private static final int SIZE = 128 << 10;

  private final SimulatedDisk disk = new SimulatedDisk();
  private final SeededScheduler scheduler = new SeededScheduler(1, () -> {});
  private Duration latency = Duration.ofMillis(1);
  private int reads;

  private Store open(String threads) {
    Store store =
        Stores.open(
            disk.storage(),
            scheduler,
            tiny(
                "values.threshold",
                "512",
                "values.prefetch",
                threads,
                "read.mode",
                "positional",
                "memtable.size",
                "1M"));
    IntStream.range(0, KEYS).map(i -> i * 7 % KEYS).forEach(i -> store.put(key(i), value(i, SIZE)));
    store.compact();
    disk.observe(
        (operation, name) -> {
          if (operation == SimulatedDisk.Operation.READ && name.endsWith(".log")) {
            reads++;
            scheduler.advance(latency);
          }
        });
    return store;
  }

  private static void read(Cursor cursor, int count) {
    for (int i = 0; i < count; i++) {
      assertThat(cursor.next()).isTrue();
      assertThat(cursor.value()).hasSize(SIZE);
    }
  }

  /** Runs the threads that the scan has asked for, and returns how many values they read. */
  private int readAhead() {
    int before = reads;
    scheduler.runFor(Duration.ZERO);
    return reads - before;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void slowReadsInARowStartItWithinABoundInBytes(boolean reverse) {
    try (Store store = open("16");
        Cursor cursor = reverse ? store.scanReverse(KeyRange.all()) : store.scan(KeyRange.all())) {
      read(cursor, 2);
      assertThat(readAhead()).isZero();
      int ahead = 0;
      for (int i = 0; i < 520; i++) {
        read(cursor, 1);
        ahead += readAhead() - 1;
      }

      assertThat(ahead).isCloseTo((8 << 20) / SIZE, within(4));
    }
  }

  @Test
  void aShortScanReadsLittleInVain() {
    try (Store store = open("16");
        Cursor cursor = store.scan(KeyRange.all())) {
      int ahead = 0;
      for (int i = 0; i < 50; i++) {
        read(cursor, 1);
        ahead += readAhead();
      }

      assertThat(ahead).isBetween(50, 60);
    }
  }

  @Test
  void valuesThatTheScanHasPassedAreNotReadAgain() {
    try (Store store = open("16");
        Cursor cursor = store.scan(KeyRange.all())) {
      read(cursor, 400);

      assertThat(readAhead()).isBetween(1, (8 << 20) / SIZE);
    }
  }

  @Test
  void closingOrSeekingCancelsIt() {
    try (Store store = open("16")) {
      try (Cursor cursor = store.scan(KeyRange.all())) {
        read(cursor, 20);
        cursor.seek(key(300));
        assertThat(readAhead()).isZero();
        read(cursor, 20);
      }

      assertThat(scheduler.runOne()).isTrue();
      assertThat(readAhead()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"16, 0", "0, 1"})
  void itNeverStartsWhenValuesAreCachedOrItIsOff(String threads, int millis) {
    latency = Duration.ofMillis(millis);
    try (Store store = open(threads);
        Cursor cursor = store.scan(KeyRange.all())) {
      read(cursor, KEYS / 2);

      assertThat(readAhead()).isZero();
    }
  }

  /** Returns how many values other threads read, if they run whenever the caller waits for one. */
  private int readAheadOfGetAll(Store store, int from) {
    int[] ahead = {0};
    boolean[] waiting = {false};
    disk.observe(
        (operation, name) -> {
          if (operation == SimulatedDisk.Operation.READ && name.endsWith(".log")) {
            scheduler.advance(latency);
            if (waiting[0]) {
              ahead[0]++;
            } else {
              waiting[0] = true;
              scheduler.runFor(Duration.ZERO);
              waiting[0] = false;
            }
          }
        });
    List<byte[]> values =
        store.getAll(IntStream.range(from, from + 100).mapToObj(Data::key).toList());
    IntStream.range(0, 100)
        .forEach(i -> assertThat(values.get(i)).isEqualTo(value(from + i, SIZE)));
    return ahead[0];
  }

  @Test
  void aGetOfManyKeysReadsAheadOnlyWhileReadsAreSlow() {
    try (Store store = open("16")) {
      assertThat(readAheadOfGetAll(store, 0)).isBetween(80, 90);
      assertThat(readAheadOfGetAll(store, 100)).isEqualTo(99);
      latency = Duration.ZERO;
      readAheadOfGetAll(store, 200);
      assertThat(readAheadOfGetAll(store, 300)).isZero();
    }
  }

  @Test
  void aScanOfKeysReadsNoValue() {
    try (Store store = open("16");
        Cursor cursor = store.scan(KeyRange.all())) {
      for (int i = 0; i < KEYS; i++) {
        assertThat(cursor.next()).isTrue();
        assertThat(cursor.key()).isEqualTo(key(i));
      }

      assertThat(reads + readAhead()).isZero();
    }
  }
}
