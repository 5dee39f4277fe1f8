package dev.tegula.compaction;

import static dev.tegula.testing.Data.encode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Stats;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zoning;
import dev.tegula.testing.Load;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.TreeSimulator;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The policy alone, on metadata, in zones of 16 tables under a level 1 of 10. */
class GearTest {
  private static final int DISTINCT = 1 << 30;

  private static TreeSimulator simulator(long seed, String... options) {
    Map<String, String> all = new HashMap<>(Map.of("strategy", "gear", "level.base", "200000"));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    return new TreeSimulator(all, seed);
  }

  @Test
  void takesAllThreeRoutesAndKeepsZonesFull() {
    Seeds.once(
        seed -> {
          TreeSimulator.Outcome outcome =
              simulator(seed).watch(GearTest::checkPlan).run(Load.UNIFORM, 700, DISTINCT);
          assertThat(outcome.routes())
              .containsKeys(Stats.Route.NEXT, Stats.Route.DUMPED, Stats.Route.PASSED);
          assertThat(outcome.utilisation()).isGreaterThan(0.88);
          assertThat(outcome.relocation()).isLessThan(0.01);
          assertThat(outcome.writeAmplification()).isLessThan(12.5);
        });
  }

  /** Below the level that it relieves, a plan leaves no fragment, and stays within a window. */
  private static void checkPlan(Tree tree, Plan plan) {
    Zoning zoning = tree.zoning().orElseThrow();
    Map<Integer, List<Run>> inputs =
        plan.inputs().stream()
            .collect(Collectors.groupingBy(run -> tree.levelOf(run).orElseThrow()));
    int top = Collections.min(inputs.keySet());
    inputs.forEach(
        (level, runs) -> {
          if (level > Math.max(top, 1)) {
            List<Run> window =
                new CompactionWindows(4)
                    .of(tree, level).stream().flatMap(tract -> tract.runs().stream()).toList();
            Set<Integer> zones = runs.stream().map(zoning::indexOf).collect(Collectors.toSet());
            assertThat(window).containsAll(runs);
            assertThat(runs.stream().mapToLong(Run::bytes).sum())
                .as(
                    "the bytes drained from level %s, against all that is live in their zones",
                    level)
                .isEqualTo(zones.stream().mapToLong(zone -> zoning.zone(zone).live()).sum());
            assertThat(zones.size()).isLessThanOrEqualTo(level == top + 1 ? 1 : 4);
          }
        });
    assertThat(plan.inputs().stream().mapToLong(Run::bytes).sum())
        .isLessThanOrEqualTo(4 * zoning.zoneBytes());
    for (int level = 1; level < tree.depth(); level++) {
      List<Run> runs = tree.level(level).runs();
      assertThat(tree.level(level).nodes()).hasSameSizeAs(runs);
      if (runs.size() > 200) {
        long table = zoning.zoneBytes() / 16;
        assertThat(runs.stream().filter(run -> run.bytes() < table / 8).count())
            .as("slivers in level %s", level)
            .isLessThan(runs.size() / 20);
      }
    }
  }

  @Test
  void aFastWriterDoesNotSwellALevel() {
    Seeds.once(
        seed -> {
          LongSummaryStatistics bytes = new LongSummaryStatistics();
          simulator(seed)
              .hurried()
              .watch((tree, plan) -> bytes.accept(tree.level(2).bytes()))
              .run(Load.UNIFORM, 700, DISTINCT);
          assertThat(bytes.getMax())
              .as("level 2, whose limit is 2 MB")
              .isBetween(2_000_000L, 5_000_000L);
        });
  }

  @Test
  void aWindowIsTheOldestPartOfItsLevel() {
    Seeds.once(
        seed -> {
          AtomicInteger windows = new AtomicInteger();
          simulator(seed)
              .watch(
                  (tree, plan) -> {
                    List<ZoneTables> all = ZoneTables.of(tree, 3);
                    if (all.size() >= 12) {
                      List<ZoneTables> window = new CompactionWindows(4).of(tree, 3);
                      assertThat(window.size()).isBetween(1, all.size() / 4);
                      assertThat(all)
                          .containsSubsequence(
                              window.stream().filter(tract -> !tract.isWriting()).toList());
                      windows.incrementAndGet();
                    }
                  })
              .run(Load.UNIFORM, 400, DISTINCT);
          assertThat(windows).hasPositiveValue();
        });
  }

  @Test
  void aJoinOfSmallTablesLeavesOtherLevelsFree() {
    List<Run> runs =
        LongStream.range(0, 16)
            .mapToObj(
                n -> new Run(n, 100, new Span(Key.of(encode(n)), Key.of(encode(n))), 1, 1, 0, n, n))
            .toList();
    Tree tree =
        Tree.of(
            List.of(
                Level.of(List.of()), Level.of(runs.subList(8, 16)), Level.of(runs.subList(0, 8))));
    CompactionStrategy gear = new GearProvider().create(Strategies.settings(Map.of()));

    Plan first = gear.next(tree).orElseThrow();
    Plan second = gear.next(tree.whileRunning(List.of(first))).orElseThrow();

    assertThat(first.inputs()).containsExactlyElementsOf(runs.subList(8, 16));
    assertThat(second.inputs()).containsExactlyElementsOf(runs.subList(0, 8));
  }

  @Test
  void withoutThePassDownNothingSkipsALevel() {
    Seeds.once(
        seed ->
            assertThat(
                    simulator(seed, "gear.passdown", "false")
                        .run(Load.UNIFORM, 300, DISTINCT)
                        .routes())
                .containsOnlyKeys(Stats.Route.KEPT, Stats.Route.NEXT));
  }

  @Test
  void aSequentialLoadMovesWholeZones() {
    Seeds.once(
        seed -> {
          BiConsumer<Tree, Plan> wholeZone =
              (tree, plan) ->
                  assertThat(plan)
                      .isInstanceOf(Plan.Move.class)
                      .matches(move -> move.inputs().size() == 16);
          TreeSimulator.Outcome outcome =
              simulator(seed).watch(wholeZone).run(Load.SEQUENTIAL, 400, 0);
          assertThat(outcome.depth()).isEqualTo(4);
          assertThat(outcome.writeAmplification()).isOne();
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIPFIAN", "SHIFTING", "DELETE_HEAVY"})
  void skewSeldomCallsForRelocation(Load load) {
    Seeds.once(
        seed -> assertThat(simulator(seed).run(load, 400, 50_000).relocation()).isLessThan(0.03));
  }
}
