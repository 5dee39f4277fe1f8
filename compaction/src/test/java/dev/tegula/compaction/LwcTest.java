package dev.tegula.compaction;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.testing.Load;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.TreeSimulator;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The policy alone, on metadata, with bands of 16 tables. */
class LwcTest {
  private static final int BAND = 16 * 20_000;

  private static TreeSimulator simulator(long seed, String... options) {
    Map<String, String> all = new HashMap<>(Map.of("strategy", "lwc", "level.base", "400000"));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    return new TreeSimulator(all, seed);
  }

  @Test
  void writesEachKeyAboutOnceALevelAndKeepsToItsBands() {
    Seeds.once(
        seed -> {
          BiConsumer<Tree, Plan> bounded =
              (tree, plan) -> {
                assertThat(plan.inputs().stream().map(tree::levelOf).distinct()).hasSize(1);
                for (int level = 2; level < tree.depth(); level++) {
                  assertThat(new DTableRanges().of(tree, level))
                      .allMatch(table -> table.segments().size() <= 12 && table.bytes() < 2 * BAND);
                }
              };
          TreeSimulator.Outcome outcome =
              simulator(seed, "lwc.segments", "12").watch(bounded).run(Load.UNIFORM, 1000, 1 << 30);
          assertThat(outcome.depth()).isEqualTo(4);
          assertThat(outcome.writeAmplification()).isLessThan(5.5);
        });
  }

  @Test
  void aLevel0ThatFillsLevel1IsNotCopiedThere() {
    Seeds.once(
        seed -> {
          TreeSimulator simulator = simulator(seed, "level.base", "80000");
          simulator.run(Load.UNIFORM, 100, 1 << 30);
          List<Plan> ofLevel0 = new ArrayList<>();
          simulator.watch(
              (tree, plan) -> {
                if (tree.levelOf(plan.inputs().get(0)).orElseThrow() == 0) {
                  ofLevel0.add(plan);
                }
              });
          simulator.run(Load.UNIFORM, 100, 1 << 30);

          assertThat(ofLevel0).isNotEmpty().allMatch(Plan.Move.class::isInstance);
        });
  }

  @Test
  void aMovedLevel0IsCutBeforeItBecomesAllOfLevel2() {
    Span all = new Span(Key.of(encode(0)), Key.of(encode(1000)));
    List<Run> runs =
        LongStream.range(1, 6)
            .mapToObj(id -> new Run(id, BAND / 4, all, 100, 100, 0, id, id))
            .toList();
    Tree tree =
        Tree.of(
            List.of(
                Level.of(List.of()),
                Level.of(runs.subList(1, 5)),
                Level.of(List.of()),
                Level.of(runs.subList(0, 1))));
    Map<String, String> options = Map.of("lwc.band", "" + BAND, "level.base", "" + BAND);

    Optional<Plan> plan = new LwcProvider().create(Strategies.settings(options)).next(tree);

    assertThat(plan).containsInstanceOf(Plan.Merge.class);
  }

  @Test
  void theLevelAboveTheLastKeepsItsSlackOnlyWithoutOverwrites() {
    Seeds.once(
        seed -> {
          assertThat(bytesOfLevel2(seed, 1 << 30)).isGreaterThan(1.5 * 800_000);
          assertThat(bytesOfLevel2(seed, 60_000)).isLessThan(1.5 * 800_000);
        });
  }

  /** Returns the mean size of level 2, whose limit is 800,000 bytes, once level 3 is the last. */
  private static double bytesOfLevel2(long seed, int keys) {
    TreeSimulator simulator = simulator(seed, "level.base", "80000", "lwc.segments", "128");
    simulator.run(Load.UNIFORM, 500, keys);
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    simulator.watch(
        (tree, plan) -> {
          assertThat(tree.bottom()).isEqualTo(3);
          sizes.accept(tree.level(2).bytes());
        });
    simulator.run(Load.UNIFORM, 300, keys);
    return sizes.getAverage();
  }

  @Test
  void aSequentialLoadIsOnlyMoved() {
    Seeds.once(
        seed ->
            assertThat(simulator(seed).run(Load.SEQUENTIAL, 1000, 0).writeAmplification()).isOne());
  }

  @Test
  void overwritesDoNotPileUpInTheLastLevel() {
    Seeds.once(
        seed ->
            assertThat(simulator(seed).run(Load.UNIFORM, 2500, 50_000).spaceAmplification())
                .isLessThan(2.2));
  }

  @Test
  void balanceSpreadsAHotRangeOverMoreDTables() {
    Seeds.once(
        seed -> assertThat(hottestShare(seed, true)).isLessThan(0.9 * hottestShare(seed, false)));
  }

  /**
   * After a uniform load turns to 1/32 of the keys, returns the most of those that a DTable of
   * level 2 takes.
   */
  private static double hottestShare(long seed, boolean balance) {
    int hot = 1 << 15;
    TreeSimulator simulator = simulator(seed, "lwc.balance", "" + balance);
    simulator.run(Load.UNIFORM, 800, 32 * hot);
    simulator.run(Load.UNIFORM, 2500, hot);
    DoubleSummaryStatistics shares = new DoubleSummaryStatistics();
    simulator.watch(
        (tree, plan) -> {
          Span span = Span.covering(plan.inputs());
          if (tree.levelOf(plan.inputs().get(0)).orElseThrow() == 2
              && decode(span.first().toByteArray()) < hot) {
            shares.accept(
                (Math.min(hot, decode(span.last().toByteArray()))
                        - decode(span.first().toByteArray()))
                    / (double) hot);
          }
        });
    simulator.run(Load.UNIFORM, 300, hot);
    return shares.getMax();
  }
}
