package dev.tegula.compaction;

import static dev.tegula.testing.Data.decode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.spi.Plan;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.testing.Load;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.TreeSimulator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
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
