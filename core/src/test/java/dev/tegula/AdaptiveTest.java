package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.strategy.AdaptiveProvider;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.testing.Data;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the default strategy does as the use of a store changes. */
@ExtendWith(NoLeaks.class)
class AdaptiveTest {
  private static final int KEYS = 20_000;
  private static final int SIZE = 100;

  private final SimulatedDisk disk = new SimulatedDisk();
  private final SeededScheduler scheduler = new SeededScheduler(0, () -> {});
  private final Random random = new Random(1);

  private Store open(String... more) {
    Options.Builder options =
        Options.builder().memtableSize(128 << 10).tableSize(64 << 10).levelBase(512 << 10);
    for (int i = 0; i < more.length; i += 2) {
      options.set(more[i], more[i + 1]);
    }
    return Stores.open(disk.storage(), scheduler, options.build());
  }

  /** Writes keys, with background work keeping up. */
  private static void write(Store store, IntStream keys, int size) {
    keys.forEach(
        n -> {
          store.put(key(n), value(n, size));
          if (n % 100 == 0) {
            store.awaitIdle();
          }
        });
    store.flush();
    store.awaitIdle();
  }

  private static IntStream scattered(int keys) {
    return IntStream.range(0, keys).map(n -> (int) (n * 7919L % keys));
  }

  private static long runsOver(Store store, int number) {
    Span key = new Span(Key.of(key(number)), Key.of(key(number)));
    return Stores.tree(store).runs().filter(run -> run.span().overlaps(key)).count();
  }

  private void scan(Store store, int times, int keys) {
    for (int i = 0; i < times; i++) {
      int first = random.nextInt(keys);
      try (Cursor cursor = store.scan(KeyRange.between(key(first), key(first + 20)))) {
        for (int n = first; cursor.next(); n++) {
          byte[] value = cursor.value();
          assertThat(value).isEqualTo(value(n, value.length));
        }
      }
      if (i % 100 == 0) {
        store.awaitIdle();
      }
    }
  }

  @Test
  void aLoadIsAppendedAndNotTakenForGarbage() {
    try (Store store = open()) {
      write(store, scattered(KEYS), SIZE);

      Stats stats = store.stats();
      assertThat(stats.bytesCompacted(Plan.Reason.GARBAGE)).isZero();
      assertThat(stats.bytesCompacted(Plan.Reason.SIZE))
          .isPositive()
          .isLessThan(2 * stats.userBytes());
      assertThat(Stores.tree(store).runs()).allMatch(run -> run.obsoletedBytes() == 0);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 25, 80})
  void garbageStaysNearItsAllowanceAcrossReopens(int percent) {
    long live;
    try (Store store = open("adaptive.space", "" + percent)) {
      write(store, scattered(KEYS), SIZE);
      live = Stores.tree(store).bytes();
    }
    DoubleSummaryStatistics garbage = new DoubleSummaryStatistics();
    for (int round = 0; round < 30; round++) {
      try (Store store = open()) {
        write(store, random.ints(KEYS / 10, 0, KEYS), SIZE);
        if (round >= 15) {
          garbage.accept(100.0 * (Stores.tree(store).bytes() - live) / live);
        }
      }
    }
    assertThat(garbage.getMax()).isLessThan(percent + 10);
    assertThat(garbage.getAverage()).isGreaterThan(percent / 2.0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheRangeThatIsReadIsLeveled(boolean scans) {
    try (Store store = open()) {
      write(store, scattered(KEYS), SIZE);
      long before = runsOver(store, KEYS - 500);
      assertThat(runsOver(store, 500)).isGreaterThan(3);

      if (scans) {
        scan(store, 20_000, 1000);
      }
      for (int i = 0; i < 100_000 && !scans; i++) {
        assertThat(store.get(key(random.nextInt(1000)))).isNotNull();
        scheduler.runOne();
      }

      assertThat(runsOver(store, 500)).isLessThanOrEqualTo(2);
      assertThat(runsOver(store, KEYS - 500)).isEqualTo(before).isGreaterThan(3);
      assertThat(store.stats().bytesCompacted(Plan.Reason.READS)).isPositive();
    }
  }

  @ParameterizedTest
  @CsvSource({"100, 120, false", "1000, 500, true"})
  void garbageSlowsWritersOnlyOnceItIsLargeInBytesToo(long liveMiB, long deadMiB, boolean slows) {
    Span span = new Span(Key.of(key(0)), Key.of(key(1)));
    Run old = new Run(1, liveMiB << 20, span, 2, 2, 0, 1, 2);
    Run fresh = new Run(2, deadMiB << 20, span, 2, 2, 0, 3, 4);
    Run hiding = fresh.with(RunNotes.of(fresh).withObsoleted(deadMiB << 20));
    Tree tree =
        Tree.of(List.of(Level.of(List.of()), Level.of(List.of(hiding)), Level.of(List.of(old))));
    CompactionStrategy strategy = new AdaptiveProvider().create(Setting::defaultValue);

    assertThat(strategy.debt(tree) > 0).isEqualTo(slows);
    assertThat(strategy.stalls(tree)).isFalse();
    assertThat(strategy.next(tree)).isPresent();
  }

  @Test
  void aLogAmongOverwrittenKeysIsHardlyRewritten() {
    try (Store store = open()) {
      write(
          store,
          IntStream.range(0, 3 * KEYS).map(n -> n % 10 == 0 ? random.nextInt(1000) : 1000 + n),
          SIZE);

      assertThat(store.stats().bytesWritten(Stats.Cause.COMPACTION))
          .isLessThan(3 * store.stats().userBytes() / 2);
      assertThat(store.stats().levels()).isLessThanOrEqualTo(4);
    }
  }

  @Test
  void valuesOfMiddlingSizeStayInATreeThatIsShallow() {
    try (Store store = open()) {
      write(store, scattered(2000), 1000);

      assertThat(store.stats().liveValueBytes()).isZero();
    }
  }

  @Test
  void inADeepOneTheyFollowWritesAndScans() {
    int keys = 2000;
    try (Store store = open("values.segment", "256K", "level.base", "4K")) {
      store.put(key(0), value(0, 1000));
      store.flush();
      assertThat(Stores.valueFiles(store)).as("after one write").isEmpty();

      write(store, scattered(keys), 1000);
      assertThat(store.stats().liveValueBytes()).as("after a load").isGreaterThan(keys * 850L);

      scan(store, 20_000, keys);
      assertThat(store.stats().liveValueBytes()).as("after scans").isLessThan(keys * 50L);
      assertThat(store.stats().bytesCompacted(Plan.Reason.READS)).isPositive();
      store.verify();
    }
  }

  @Test
  void theyGoBackToTheTreeAsTheyAreOverwritten() {
    try (Store store = open("values.segment", "256K", "level.base", "4K")) {
      write(store, scattered(2000), 1000);
      long loaded = store.stats().liveValueBytes();
      write(store, random.ints(6000, 0, 2000), 1000);

      assertThat(store.stats().liveValueBytes()).isLessThan(loaded / 3);
    }
  }

  @Test
  void largeValuesAreAlwaysSeparatedAndSmallOnesNever() {
    try (Store store = open()) {
      write(store, IntStream.range(0, 5000), 500);
      assertThat(Stores.valueFiles(store)).isEmpty();

      write(store, IntStream.range(0, 20), 40_000);
      scan(store, 3000, 20);
      assertThat(store.stats().liveValueBytes()).isGreaterThanOrEqualTo(20 * 40_000);
    }
  }

  @Test
  void namingLeveledSwitchesAStoreThatNeverChose() {
    try (Store store = open()) {
      assertThat(store.options().asMap())
          .containsEntry("strategy", "adaptive")
          .doesNotContainKey("defaults");
      write(store, scattered(KEYS), SIZE);
    }
    open("strategy", "leveled").close();

    try (Store store = open()) {
      store.awaitIdle();
      assertThat(store.options().asMap())
          .containsEntry("strategy", "leveled")
          .containsEntry("values.threshold", "off")
          .containsEntry("table.size", "65536");
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(KEYS);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("strategy", "adaptive"))
        .withMessageContaining("strategy.change=true");
  }

  @Test
  void passingAStoresOptionsBackChoosesNoStrategy(@TempDir Path folder) {
    Options own;
    try (Store store = Store.open(folder)) {
      own = store.options();
    }
    Store.open(folder, own).close();

    try (Store store = Store.open(folder, own.toBuilder().strategy("leveled").build())) {
      assertThat(store.options().asMap()).containsEntry("strategy", "leveled");
    }
  }

  @Test
  void convertingToLeveledKeepsWhatWasChosenForAStoreThatNamedNoStrategy(@TempDir Path folder) {
    try (Store store = open("values.threshold", "100", "adaptive.space", "50")) {
      store.convert(folder, Options.builder().strategy("leveled").build());
    }
    try (Store copy = Store.open(folder)) {
      assertThat(copy.options().asMap())
          .containsEntry("table.size", "65536")
          .containsEntry("values.threshold", "100")
          .doesNotContainKey("adaptive.space");
    }
  }

  @Test
  void compactingOneKeyLeavesMostOfTheTreeAlone() {
    try (Store store = open()) {
      write(store, scattered(2 * KEYS), SIZE);
      store.compactRange(KeyRange.between(key(5), key(6)));

      assertThat(runsOver(store, 5)).isOne();
      assertThat(store.stats().bytesCompacted(Plan.Reason.REQUEST))
          .isLessThan(Stores.tree(store).bytes() / 4);
    }
  }

  @Test
  void aFullCompactionEndsThoughAFlushLandsDuringEachOfItsMerges(@TempDir Path folder) {
    AtomicReference<Store> opened = new AtomicReference<>();
    AtomicInteger merges = new AtomicInteger();
    Runnable flush =
        () -> {
          scattered(500).forEach(n -> opened.get().put(key(n), value(n, SIZE)));
          opened.get().flush();
        };
    CompactionFilter flushing =
        (key, value) -> {
          if (Arrays.equals(key, key(0)) && merges.incrementAndGet() < 20) {
            CompletableFuture.runAsync(flush).join();
          }
          return true;
        };
    Options options = Options.builder().tableSize(128 << 10).compactionFilter(flushing).build();
    try (Store store = Store.open(folder, options)) {
      opened.set(store);
      flush.run();
      flush.run();
      store.compact();

      assertThat(merges).hasValueBetween(1, 3);
    }
  }

  @Test
  void aFlushDuringTheFirstOverflowDoesNotLeaveLevel1Undivided(@TempDir Path folder) {
    AtomicReference<Store> opened = new AtomicReference<>();
    AtomicInteger flushes = new AtomicInteger();
    Runnable flush =
        () -> {
          int offset = flushes.getAndIncrement();
          IntStream.range(0, 500)
              .forEach(n -> opened.get().put(key(11 * n + offset), value(n, SIZE)));
          opened.get().flush();
        };
    AtomicBoolean merging = new AtomicBoolean();
    CompactionFilter flushing =
        (key, value) -> {
          if (!merging.getAndSet(true)) {
            CompletableFuture.runAsync(flush).join();
          }
          return true;
        };
    Options options = Options.builder().tableSize(64 << 10).compactionFilter(flushing).build();
    try (Store store = Store.open(folder, options)) {
      opened.set(store);
      IntStream.range(0, 10).forEach(n -> flush.run());
      store.awaitIdle();

      assertThat(flushes).hasValue(11);
      assertThat(Stores.tree(store).level(1).nodes()).hasSizeGreaterThan(3);
    }
  }

  @Test
  void piecesOfOneKeyDoNotCrowdLevel1() {
    try (Store store = open("values.threshold", "off", "level.base", "64K")) {
      int most = 0;
      for (int n : scattered(3000).toArray()) {
        store.put(key(n), value(n, 10_000));
        most = Math.max(most, Stores.tree(store).level(1).nodes().size());
      }
      assertThat(most).as("about the keys of a stalled level 0").isLessThan(200);
    }
  }

  @Test
  void aSmallStoreHasSmallSegmentsOnceItIsOverwritten() {
    try (Store store = open("values.segment", "512K")) {
      write(store, IntStream.range(0, 600), 5000);
      long ofLoad = store.stats().flushes();
      write(store, random.ints(1800, 0, 600), 5000);

      assertThat(ofLoad).isLessThan(10);
      assertThat(store.stats().flushes()).isGreaterThan(10 * ofLoad);
    }
  }

  @Test
  void aStrategyThatWasChosenIsNotSwitched() {
    open("strategy", "adaptive").close();
    open().close();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("strategy", "leveled"))
        .withMessageContaining("strategy.change=true");
  }

  @Test
  void copiesAndKeyspacesOfAStoreThatNeverChoseCanBeSwitchedToo(@TempDir Path folder) {
    Options leveled = Options.builder().strategy("leveled").build();
    try (Store store = Store.open(folder.resolve("original"))) {
      store.keyspace("other");
      store.keyspace("untouched");
      assertThat(store.keyspace("other", leveled).options().asMap())
          .containsEntry("strategy", "leveled");
      store.checkpoint(folder.resolve("checkpoint"));
      store.convert(folder.resolve("converted"), Options.builder().build());
    }
    for (String copy : List.of("checkpoint", "converted")) {
      try (Store store = Store.open(folder.resolve(copy), leveled)) {
        assertThat(store.options().asMap()).containsEntry("strategy", "leveled");
        assertThat(store.keyspace("untouched", leveled).options().asMap())
            .containsEntry("strategy", "leveled");
      }
    }
  }
}
