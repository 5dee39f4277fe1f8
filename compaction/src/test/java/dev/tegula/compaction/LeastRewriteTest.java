package dev.tegula.compaction;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.testing.Data;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeastRewriteTest {
  private long nextId;

  private static CompactionStrategy strategy(String... options) {
    return new WokvProvider().create(Strategies.settings(Data.tiny(options).asMap()));
  }

  private Run run(int first, int last, long bytes, long tombstones, long sequence) {
    return new Run(
        nextId++,
        bytes,
        new Span(Key.of(key(first)), Key.of(key(last))),
        100,
        100,
        tombstones,
        sequence,
        sequence);
  }

  private Run run(int first, int last, long bytes) {
    return run(first, last, bytes, 0, 1);
  }

  private static Tree tree(List<List<Run>> levels) {
    return Tree.of(levels.stream().map(Level::of).toList());
  }

  private static Run picked(List<Run> upper, List<Run> lower) {
    return strategy("level.base", "100", "level.growth", "1000")
        .next(tree(List.of(List.of(), upper, lower)))
        .orElseThrow()
        .inputs()
        .get(0);
  }

  @Test
  void picksTheRunThatRewritesLeastForItsSize() {
    List<Run> upper = List.of(run(0, 9, 100), run(10, 19, 400), run(20, 29, 100));

    assertThat(picked(upper, List.of(run(0, 9, 500), run(10, 19, 1000), run(20, 29, 300))))
        .isEqualTo(upper.get(1));
    assertThat(picked(upper, List.of(run(0, 9, 500), run(10, 19, 1000)))).isEqualTo(upper.get(2));
  }

  @Test
  void doesNotPassOverTombstonesOrOldRunsForEver() {
    List<Run> lower = List.of(run(0, 9, 500), run(10, 19, 5000));
    Run tombstones = run(10, 19, 10, 100, 1);
    Run old = run(10, 19, 10);

    assertThat(picked(List.of(run(0, 9, 100), tombstones), lower)).isEqualTo(tombstones);
    assertThat(picked(List.of(run(0, 9, 100, 0, 1000), old), lower)).isNotEqualTo(old);
    assertThat(picked(List.of(run(0, 9, 100, 0, 1_000_000), old), lower)).isEqualTo(old);
  }

  @ParameterizedTest
  @CsvSource({"2, 0 1", "3, 0 1 3", "4, 0 1 3 5"})
  void eachThreadServesItsOwnLevelsBeforeItHelps(String threads, String levels) {
    CompactionStrategy strategy =
        strategy("compaction.threads", threads, "level.base", "1", "level0.trigger", "1");
    Tree tree =
        tree(
            IntStream.range(0, 7)
                .mapToObj(
                    i ->
                        List.of(run(20 * i, 20 * i + 5, 9000), run(20 * i + 10, 20 * i + 15, 9000)))
                .toList());

    List<Plan> running = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      strategy.next(tree.whileRunning(running)).ifPresent(running::add);
    }

    assertThat(running).hasSizeGreaterThan(Integer.parseInt(threads));
    assertThat(running.subList(0, Integer.parseInt(threads)))
        .map(plan -> "" + tree.levelOf(plan.inputs().get(0)).orElseThrow())
        .containsExactlyInAnyOrder(levels.split(" "));
  }

  @Test
  void outputsAreCutWhereTheLevelBelowIs() {
    List<Run> third = IntStream.range(0, 12).mapToObj(i -> run(10 * i, 10 * i + 9, 1000)).toList();
    Tree tree =
        tree(List.of(List.of(), List.of(run(0, 119, 1000)), List.of(run(0, 119, 2000)), third));

    Plan plan =
        strategy("table.size", "1000", "level.base", "100", "level.growth", "1000")
            .next(tree)
            .orElseThrow();

    assertThat(((Plan.Merge) plan).outputs())
        .map(Plan.Output::from)
        .containsExactly(Key.FIRST, Key.of(key(40)), Key.of(key(80)));
  }

  @Test
  void getsMustPayForTheNextLevelToo() {
    CompactionStrategy strategy = strategy("level.base", "1G", "wokv.read.cost", "1");
    Tree tree = tree(List.of(List.of(), List.of(run(0, 9, 1000)), List.of(run(0, 9, 9000))));
    ReadWatcher.Read gets = new ReadWatcher.Read(Key.of(key(5)), 2, 5000, false, false);

    ((ReadWatcher) strategy).searched(tree, gets);
    assertThat(strategy.next(tree)).isEmpty();

    ((ReadWatcher) strategy).searched(tree, gets);
    assertThat(strategy.next(tree)).map(Plan::reason).contains(Plan.Reason.READS);
  }

  @Test
  void aFlushThatOverlapsNothingGoesDeeper(@TempDir Path folder) {
    try (Store store = Store.open(folder, Options.builder().strategy("wokv").build())) {
      for (int key : new int[] {1, 1, 1, 2}) {
        store.put(key(key), key(key));
        store.flush();
      }

      assertThat(IntStream.range(0, 3).map(store.stats()::levelRuns)).containsExactly(1, 1, 2);
    }
  }

  @ParameterizedTest
  @CsvSource({"64, 1", "0, 0"})
  void aRunThatGetsKeepPassingThroughIsCompacted(
      String cost, long compactions, @TempDir Path folder) {
    try (Store store =
        Store.open(
            folder, Options.builder().strategy("wokv").set("wokv.read.cost", cost).build())) {
      IntStream.range(0, 100).forEach(i -> store.put(key(i), value(i, 10)));
      store.flush();
      store.write(new WriteBatch().put(key(0), key(0)).put(key(99), key(99)));
      store.flush();
      IntStream.range(0, 5000).forEach(i -> store.get(key(0)));
      store.awaitIdle();
      assertThat(store.stats().compactions()).isZero();

      IntStream.range(0, 5000).forEach(i -> store.get(key(50)));
      store.awaitIdle();

      assertThat(store.stats().compactions()).isEqualTo(compactions);
    }
  }

  @Test
  void anotherStrategyTakesOverOnlyWhenAsked(@TempDir Path folder) {
    try (Store store = Store.open(folder, tiny("strategy", "wisckey"))) {
      store.put(key(1), value(1, 1000));
    }

    assertThatThrownBy(() -> Store.open(folder, tiny("strategy", "wokv")))
        .hasMessageContaining("strategy.change=true");
    Store.open(folder, tiny("strategy", "wokv", "strategy.change", "true")).close();

    try (Store store = Store.open(folder)) {
      assertThat(store.options().asMap())
          .containsEntry("strategy", "wokv")
          .doesNotContainKey("wisckey.read.cost");
      assertThat(store.get(key(1))).isEqualTo(value(1, 1000));
    }
  }

  @Test
  void aChangeToWiscKeyBringsItsThreshold(@TempDir Path folder) {
    Options change = Options.from(Map.of("strategy", "wisckey", "strategy.change", "true"));
    Store.open(folder, Options.builder().strategy("leveled").tableSize(1 << 20).build()).close();
    try (Store store = Store.open(folder, change)) {
      assertThat(store.options().asMap())
          .containsEntry("values.threshold", "512")
          .containsEntry("table.size", "1048576");
      store.keyspace("other", Options.builder().strategy("lwc").build());
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.keyspace("other", change).options().asMap())
          .containsEntry("values.threshold", "512");
    }
  }

  @Test
  void aChangeOfStrategySaysWhichOfItsDefaultsDoNotApply(@TempDir Path folder) {
    Store.open(folder, Options.builder().valuesInTree().build()).close();
    List<LogRecord> records = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("dev.tegula");
    java.util.logging.Level level = logger.getLevel();
    logger.setLevel(java.util.logging.Level.WARNING);
    logger.setFilter(each -> !records.add(each));
    try {
      Store.open(
              folder,
              Options.from(
                  Map.of("strategy", "wisckey", "strategy.change", "true", "table.size", "1M")))
          .close();
      Store.open(folder).close();
    } finally {
      logger.setFilter(null);
      logger.setLevel(level);
    }

    assertThat(records)
        .map(LogRecord::getMessage)
        .singleElement()
        .asString()
        .contains("values.threshold=off", "values.threshold=512")
        .doesNotContain("table.size");
  }
}
