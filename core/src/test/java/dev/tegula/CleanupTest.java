package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.tegula.spi.Run;
import dev.tegula.testing.Data;
import dev.tegula.testing.ManualClock;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What has been deleted, or has expired, goes with no call. Only the simulated clock moves here.
 */
@ExtendWith(NoLeaks.class)
class CleanupTest {
  private static final int KEYS = 10_000;

  private final SimulatedDisk disk = new SimulatedDisk();
  private final SeededScheduler scheduler = new SeededScheduler(0, () -> {});
  private final ManualClock clock = new ManualClock();

  private Store open(String... more) {
    Options.Builder options =
        Options.builder()
            .memtableSize(8 << 20)
            .tableSize(128 << 10)
            .levelBase(512 << 10)
            .clock(clock);
    for (int i = 0; i < more.length; i += 2) {
      options.set(more[i], more[i + 1]);
    }
    return Stores.open(disk.storage(), scheduler, options.build());
  }

  private Store filled(String... more) {
    Store store = open(more);
    IntStream.range(0, KEYS).forEach(n -> store.put(key(n), value(n, 200)));
    store.compact();
    return store;
  }

  private long sizeAfterAWhile() {
    scheduler.runFor(Duration.ofSeconds(12));
    return disk.files().values().stream().mapToLong(file -> file.length).sum();
  }

  /** Scans past the first keys for some seconds, and returns the compactions that this caused. */
  private long compactionsWhileScanning(Store store) {
    long before = store.stats().compactions();
    for (int second = 0; second < 20; second++) {
      for (int scan = 0; scan < 50; scan++) {
        try (Cursor cursor = store.scan(KeyRange.all())) {
          assertThat(cursor.next()).isTrue();
        }
      }
      scheduler.runFor(Duration.ofSeconds(1));
    }
    return store.stats().compactions() - before;
  }

  @Test
  void scansDoNotRewriteTombstonesAgainWhileASnapshotKeepsThem() {
    try (Store store = filled("table.size", "4M", "level.base", "64M")) {
      try (Snapshot held = store.snapshot()) {
        IntStream.range(0, 200).forEach(n -> store.delete(key(n)));
        store.compact();

        assertThat(compactionsWhileScanning(store)).isZero();
        assertThat(held.get(key(0))).isNotNull();
      }
      assertThat(compactionsWhileScanning(store)).isEqualTo(1);
      assertThat(Stores.tree(store).runs().mapToLong(Run::entries).sum()).isEqualTo(KEYS - 200);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "100"})
  void expiryIsExactAndNoOlderVersionShowsThrough(String threshold) {
    long before;
    try (Store store = filled("values.threshold", threshold)) {
      IntStream.range(0, KEYS)
          .forEach(
              n -> store.put(key(n), value(-n, 200), Duration.ofSeconds(n % 4 == 0 ? 3600 : 10)));
      store.flush();
      before = sizeAfterAWhile();
      clock.advance(Duration.ofMillis(9999));
      assertThat(store.get(key(1))).isEqualTo(value(-1, 200));
      clock.advance(Duration.ofMillis(1));
      assertThat(store.get(key(1))).isNull();
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(KEYS / 4);
    }
    try (Store store = open()) {
      assertThat(sizeAfterAWhile()).isLessThan(before / 2).isLessThan(KEYS / 4 * 300);
      IntStream.range(0, KEYS)
          .forEach(
              n -> assertThat(store.get(key(n))).isEqualTo(n % 4 == 0 ? value(-n, 200) : null));
    }
  }

  @Test
  void aClockThatIsSetBackFindsNoMissingValue() {
    try (Store store = open("values.threshold", "100", "values.garbage", "0")) {
      IntStream.range(0, 1000)
          .forEach(
              n -> store.put(key(n), value(n, 200), Duration.ofSeconds(n % 10 == 0 ? 10 : 3600)));
      store.flush();
      clock.advance(Duration.ofSeconds(20));
      scheduler.runFor(Duration.ofSeconds(12));
      clock.advance(Duration.ofSeconds(-20));
      store.verify();
      assertThat(store.get(key(0))).isIn(null, value(0, 200));
    }
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void deletesGiveTheirSpaceBack(boolean asRange, boolean flushed) {
    try (Store store = filled()) {
      long logged = store.stats().bytesWritten();
      if (asRange) {
        store.deleteRange(KeyRange.atLeast(key(KEYS / 100)));
        assertThat(store.stats().bytesWritten() - logged).isLessThan(100);
      } else {
        IntStream.range(KEYS / 100, KEYS).forEach(n -> store.delete(key(n)));
      }
      if (flushed) {
        store.flush();
      }
      assertThat(sizeAfterAWhile()).isLessThan(KEYS / 100 * 300);
      assertThat(store.stats().rangeDeletes()).isZero();
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(KEYS / 100);
    }
  }

  @Test
  void whatASnapshotKeptGoesOnceItIsClosed() {
    try (Store store = filled()) {
      try (Snapshot snapshot = store.snapshot()) {
        IntStream.range(0, KEYS).forEach(n -> store.delete(key(n)));
        store.compact();
        long written = store.stats().bytesWritten();
        assertThat(sizeAfterAWhile()).isGreaterThan(KEYS * 200);
        assertThat(store.stats().bytesWritten()).isEqualTo(written);
        assertThat(snapshot.get(key(1))).isEqualTo(value(1, 200));
      }
      assertThat(sizeAfterAWhile()).isLessThan(KEYS);
      assertThat(entries(store)).isZero();
    }
  }

  /** Too few keys are deleted for their space to matter, but each seek has to step over them. */
  @Test
  void seeksOverDeletedKeysGetThemRemoved() {
    try (Store store = filled()) {
      IntStream.range(0, 200).forEach(n -> store.delete(key(n)));
      store.put(key(KEYS - 1), key(0));
      store.flush();
      scheduler.runFor(Duration.ofSeconds(5));
      assertThat(entries(store)).isGreaterThan(KEYS + 200);
      for (int seeks = 0; seeks < 100; seeks++) {
        try (Cursor cursor = store.scan(KeyRange.all())) {
          assertThat(cursor.next()).isTrue();
        }
      }
      scheduler.runFor(Duration.ofSeconds(5));
      assertThat(entries(store)).isLessThanOrEqualTo(KEYS - 199);
    }
  }

  private static long entries(Store store) {
    return IntStream.range(0, store.stats().levels()).mapToLong(store.stats()::levelEntries).sum();
  }

  @Test
  void rangeDeletesThatHideNothingDoNotPileUp() {
    try (Store store = filled()) {
      for (int n = 0; n < 5000; n++) {
        store.deleteRange(KeyRange.prefix(Bytes.concat(key(n), key(n))));
      }
      store.flush();
      scheduler.runFor(Duration.ofSeconds(5));
      assertThat(store.stats().rangeDeletes()).isLessThanOrEqualTo(2048);
      assertThat(entries(store)).isEqualTo(KEYS);
    }
  }

  @Test
  void aNewThresholdMovesTheValuesThatAreThere() {
    filled().close();
    for (String threshold : List.of("100", "off")) {
      try (Store store = open("values.threshold", threshold)) {
        assertThat(sizeAfterAWhile()).isLessThan(KEYS * 300);
        assertThat(store.stats().liveValueBytes() > KEYS * 200).isEqualTo(threshold.equals("100"));
        assertThat(Stores.valueFiles(store).isEmpty()).isEqualTo(threshold.equals("off"));
        IntStream.range(0, KEYS)
            .forEach(n -> assertThat(store.get(key(n))).isEqualTo(value(n, 200)));
      }
    }
  }

  @Test
  void aFullCompactionJoinsSmallTables() {
    try (Store store = Simulation.open(new SimulatedDisk().storage(), Options.builder().build())) {
      for (int i = 0; i < 5; i++) {
        store.put(key(i), key(i));
        store.flush();
      }
      store.compact();

      assertThat(Stores.tree(store).runs()).singleElement().extracting(Run::keys).isEqualTo(5L);
    }
  }
}
