package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tegula.internal.util.Scheduler;
import dev.tegula.testing.Data;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.Folders;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values that are kept out of the tree, and their collection. */
class SeparationTest {
  private static final int KEYS = 2000;
  private static final int SIZE = 1000;
  private static final int SEGMENT = 128 << 10;

  private final SimulatedDisk disk = new SimulatedDisk();
  private final SeededScheduler scheduler = new SeededScheduler(1, () -> {});

  private Store open(SimulatedDisk on) {
    return Stores.open(
        on.storage(),
        scheduler,
        tiny(
            "values.threshold",
            "512",
            "memtable.size",
            "1M",
            "values.segment",
            "" + SEGMENT,
            "table.size",
            "64K",
            "level.base",
            "256K"));
  }

  private static void load(Store store, int generation) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());
    Collections.shuffle(order, new Random(generation));
    order.forEach(i -> store.put(key(i), value(i + generation, SIZE)));
  }

  private long diskUse() {
    return disk.files().values().stream().mapToLong(bytes -> bytes.length).sum();
  }

  @Test
  void aLargeValueIsWrittenOnceAndTheLogBoundsTheMemtable() {
    try (Store store = open(disk)) {
      load(store, 0);
      store.flush();
      store.awaitIdle();
      Stats stats = store.stats();

      assertThat(stats.writeAmplification()).isLessThan(1.25);
      assertThat(stats.flushes())
          .isEqualTo(1 + stats.bytesWritten(Stats.Cause.LOG) / (SEGMENT + SIZE / 2));
      assertThat(stats.liveValueBytes())
          .isCloseTo(stats.bytesWritten(Stats.Cause.LOG), withinPercentage(1));
      assertThat(stats.deadValueBytes() + stats.bytesWritten(Stats.Cause.RELOCATION)).isZero();
    }
  }

  @Test
  void aLoadSeparatesItsLargeValues() {
    try (Store store = open(disk)) {
      store.load(
          IntStream.range(0, KEYS).mapToObj(i -> Map.entry(key(i), value(i, SIZE))).iterator());
      store.awaitIdle();
      assertThat(Stores.tree(store).bytes()).isLessThan(KEYS * SIZE / 10);
      assertThat(Stores.valueFiles(store))
          .hasSizeBetween(KEYS * SIZE / SEGMENT, KEYS * SIZE / SEGMENT + 2);
      assertThat(store.stats().writeAmplification()).isLessThan(1.2);
      assertThat(store.get(key(KEYS - 1))).isEqualTo(value(KEYS - 1, SIZE));
    }
  }

  @Test
  void garbageIsKnownAfterReopeningWithNoFileRead() {
    try (Store store = open(disk)) {
      load(store, 0);
      store.flush();
      IntStream.range(0, KEYS / 10).forEach(i -> store.delete(key(i)));
    }
    disk.observe(
        (operation, name) -> assertThat(name).doesNotEndWith(".table").doesNotEndWith(".log"));
    try (Store store =
        Stores.open(disk.storage(), scheduler, Options.builder().readOnly(true).build())) {
      assertThat(store.stats().deadValueBytes())
          .isCloseTo((long) KEYS / 10 * SIZE, withinPercentage(5));
    }
  }

  /**
   * Long jobs get a turn only while the writer waits for something that short ones cannot bring
   * about.
   */
  @Test
  void writersWaitForACollectionThatIsBehind() {
    Deque<Runnable> postponed = new ArrayDeque<>();
    Scheduler unfair =
        new Scheduler() {
          @Override
          public void execute(Runnable task) {
            scheduler.execute(task);
          }

          @Override
          public void executeLong(Runnable task) {
            postponed.add(task);
          }

          @Override
          public void executeLater(Runnable task, Duration delay) {
            scheduler.executeLater(task, delay);
          }

          @Override
          public void await(Lock lock, Condition changed) {
            lock.unlock();
            try {
              if (!scheduler.runOne()) {
                Optional.ofNullable(postponed.poll()).ifPresent(Runnable::run);
                scheduler.advance(Duration.ofMillis(1));
              }
            } finally {
              lock.lock();
            }
          }

          @Override
          public long nanoTime() {
            return scheduler.nanoTime();
          }

          @Override
          public void close() {
            scheduler.close();
          }
        };
    try (Store store =
        Stores.open(
            disk.storage(),
            unfair,
            Options.builder()
                .valuesThreshold(512)
                .valuesSegment(SEGMENT)
                .set("level0.trigger", "1000")
                .build())) {
      for (int generation = 0; generation < 5; generation++) {
        load(store, generation);
        assertThat(diskUse()).isLessThan(KEYS * SIZE * 5 / 2);
      }
      assertThat(store.stats().stalls(Stats.Stall.COMPACTION)).isPositive();
    }
  }

  @ParameterizedTest
  @CsvSource({"lz4, mapped", "zstd, mapped", "zstd, positional"})
  void blobsAreCompressedAndStaySoWhenCollected(String codec, String readMode) {
    IntFunction<byte[]> document =
        n -> n % 50 == 0 ? value(n, 600) : Data.bytes(("{\"id\": " + n + "}").repeat(300));
    Options options =
        Options.builder().valuesThreshold(512).compression(codec).readMode(readMode).build();
    try (Store store = Stores.open(disk.storage(), scheduler, options)) {
      IntStream.range(0, 1000).forEach(n -> store.put(key(n), document.apply(n)));
      store.flush();
      store.awaitIdle();
      long written = store.stats().liveValueBytes();
      assertThat(written).isPositive().isLessThan(store.stats().userBytes() / 10);
      assertThat(store.stats().deadValueBytes()).isZero();

      IntStream.range(0, 1000).filter(n -> n % 100 >= 50).forEach(n -> store.delete(key(n)));
      store.flush();
      store.awaitIdle();
      assertThat(store.stats().liveValueBytes() + store.stats().deadValueBytes())
          .isBetween(written * 2 / 5, written * 3 / 5);
    }
    try (Store store =
        Stores.open(disk.storage(), scheduler, options.toBuilder().compression("none").build())) {
      store.delete(key(1));
      store.compact();
      assertThat(store.stats().deadValueBytes()).isZero();
      IntStream.range(2, 50)
          .forEach(n -> assertThat(store.get(key(n))).isEqualTo(document.apply(n)));
      store.verify();
    }
  }

  @Test
  void aSegmentOfMostlySmallValuesIsNotKept() {
    try (Store store = open(disk)) {
      IntStream.range(0, 100).forEach(i -> store.put(key(i), value(i, i == 7 ? SIZE : 100)));
      store.flush();
      store.awaitIdle();

      assertThat(Stores.valueFiles(store)).singleElement().asString().endsWith(".values");
      assertThat(store.stats().liveValueBytes()).isLessThan(2 * SIZE);
      assertThat(store.get(key(7))).isEqualTo(value(7, SIZE));
    }
  }

  @Test
  void valuesLeaveALogDirectoryWhenFlushed(@TempDir Path root) throws IOException {
    Path logs = root.resolve("logs");
    try (Store store =
        Store.open(
            root.resolve("store"),
            Options.builder().valuesThreshold(512).logDirectory(logs).build())) {
      store.put(key(1), value(1, SIZE));
      try (Cursor cursor = store.scan(KeyRange.all())) {
        store.flush();
        store.awaitIdle();
        assertThat(cursor.next()).isTrue();
        assertThat(cursor.value()).isEqualTo(value(1, SIZE));
      }
      store.awaitIdle();

      assertThat(Folders.files(logs, ".log")).isEmpty();
      assertThat(store.get(key(1))).isEqualTo(value(1, SIZE));
    }
  }

  @Test
  void tenOverwritesSettleWithinHalfAgainOfTheLiveData() {
    try (Store store = open(disk)) {
      IntStream.rangeClosed(0, 10).forEach(generation -> load(store, generation));
      new Random(1).ints(KEYS, 0, KEYS).forEach(i -> store.put(key(i), value(i + 10, SIZE)));
      store.awaitIdle();

      assertThat(diskUse()).isLessThan(KEYS * SIZE * 3 / 2 + 2 * SEGMENT);
      assertThat(store.stats().bytesWritten(Stats.Cause.RELOCATION)).isPositive();
      store.compact();
      assertThat(store.stats().deadValueBytes()).isZero();
      assertThat(diskUse()).isLessThan(KEYS * SIZE * 11 / 10);
      IntStream.range(0, KEYS)
          .forEach(i -> assertThat(store.get(key(i))).isEqualTo(value(i + 10, SIZE)));
    }
  }

  @Test
  void spaceReturnsUnaskedAfterDeletesThatAreStillInTheMemtable() {
    try (Store store = open(disk)) {
      load(store, 0);
      store.flush();
      scheduler.runFor(Duration.ofMinutes(1));
      IntStream.range(0, KEYS).filter(i -> i % 100 != 0).forEach(i -> store.delete(key(i)));

      scheduler.runFor(Duration.ofSeconds(15));

      assertThat(store.stats().liveValueBytes() + store.stats().deadValueBytes())
          .isLessThan(KEYS * SIZE / 50);
      assertThat(Stores.valueFiles(store)).hasSizeLessThan(10);
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(KEYS / 100);
    }
  }

  @Test
  void aSnapshotKeepsItsValuesAndClosingItFreesThem() {
    try (Store store = open(disk)) {
      load(store, 0);
      Snapshot snapshot = store.snapshot();
      load(store, 1);
      store.compact();
      IntStream.range(0, KEYS)
          .forEach(i -> assertThat(snapshot.get(key(i))).isEqualTo(value(i, SIZE)));
      scheduler.runFor(Duration.ofMinutes(1));

      snapshot.close();
      scheduler.runFor(Duration.ofSeconds(15));

      assertThat(diskUse()).isLessThan(KEYS * SIZE * 3 / 2);
    }
  }

  @Test
  void anOldSnapshotDoesNotKeepWhatOnlyYoungerOnesSaw() {
    try (Store store = open(disk);
        Snapshot old = store.snapshot()) {
      for (int generation = 0; generation < 5; generation++) {
        try (Snapshot young = store.snapshot()) {
          load(store, generation);
          store.flush();
          store.awaitIdle();
          assertThat(young.get(key(0)) == null).isEqualTo(generation == 0);
        }
      }
      scheduler.runFor(Duration.ofSeconds(5));
      assertThat(diskUse()).isLessThan(KEYS * SIZE * 3 / 2);
      assertThat(old.get(key(0))).isNull();
    }
  }

  /** The storage does not say how much is free, as under a quota. */
  @Test
  void aCollectionThatDoesNotFitStopsNoDelete() {
    try (Store store = open(disk)) {
      load(store, 0);
      store.compact();
      disk.limitSpace(SEGMENT / 3);
      ExpectedErrors.ofInjectedFaults(
          () -> {
            IntStream.range(0, KEYS * 2 / 7).forEach(i -> store.delete(key(i)));
            store.flush();
            scheduler.runFor(Duration.ofSeconds(1));
          });
      assertThat(store.stats().failures()).isZero();
      disk.unlimitSpace();
      scheduler.runFor(Duration.ofSeconds(15));
      assertThat(store.stats().deadValueBytes()).isLessThan(store.stats().liveValueBytes() / 3);
    }
  }

  @Test
  void smallFilesAreMergedWithoutBeingCopiedOverAndOver() {
    try (Store store = Stores.open(disk.storage(), scheduler, tiny("values.threshold", "512"))) {
      for (int i = 0; i < 300; i++) {
        store.put(key(i), value(i, SIZE));
        store.flush();
        store.awaitIdle();
      }

      assertThat(Stores.valueFiles(store)).hasSizeLessThan(40);
      assertThat(store.stats().bytesWritten(Stats.Cause.RELOCATION)).isLessThan(6 * 300 * SIZE);
    }
  }

  @Test
  void aDamagedFileIsReportedButDoesNotKeepWritersOut() {
    String name;
    try (Store store = open(disk)) {
      IntStream.range(0, 100).forEach(i -> store.put(key(i), value(i, SIZE)));
      store.flush();
      name = Stores.valueFiles(store).get(0);
    }
    Map<String, byte[]> files = disk.files();
    files.get(name)[SIZE / 2] ^= 1;

    try (Store store = open(SimulatedDisk.holding(files))) {
      assertThatThrownBy(() -> store.get(key(0)))
          .isInstanceOf(CorruptionException.class)
          .hasMessageContaining(name);
      IntStream.range(0, 60).forEach(i -> store.delete(key(i)));
      store.compact();
      assertThat(store.stats().damagedFiles()).isOne();
      scheduler.runFor(Duration.ofSeconds(15));

      assertThat(store.get(key(99))).isEqualTo(value(99, SIZE));
      IntStream.range(60, 100).forEach(i -> store.delete(key(i)));
      store.flush();
      scheduler.runFor(Duration.ofSeconds(15));
      assertThat(Stores.valueFiles(store)).isEmpty();
      assertThat(store.stats().damagedFiles()).isZero();
    }
  }

  @Test
  void aValueOutlivesAnOverwriteThatAPowerCutCouldUndo() {
    try (Store store = open(disk)) {
      IntStream.range(0, 100).forEach(i -> store.put(key(i), value(i, SIZE)));
      store.flush();
      IntStream.range(0, 100).forEach(i -> store.delete(key(i)));
      List<SimulatedDisk> cuts = new ArrayList<>();
      disk.observe((operation, name) -> cuts.add(disk.afterPowerCut(new Random(cuts.size()))));
      scheduler.runFor(Duration.ofSeconds(15));
      disk.observe((operation, name) -> {});
      assertThat(Stores.valueFiles(store)).isEmpty();

      for (SimulatedDisk cut : cuts) {
        try (Store after = Stores.open(cut.storage(), new SeededScheduler(1, () -> {}), tiny())) {
          IntStream.range(0, 100)
              .forEach(i -> assertThat(after.get(key(i))).isIn(null, value(i, SIZE)));
        }
      }
    }
  }
}
