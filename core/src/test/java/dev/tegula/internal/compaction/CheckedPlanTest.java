package dev.tegula.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.testing.Data;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckedPlanTest {
  private static final Run NEW = run(1, "a", "m", 30, 39);
  private static final Run OLD = run(2, "f", "z", 20, 29);
  private static final Run MIDDLE = run(3, "p", "t", 10, 19);
  private static final Run BOTTOM = run(4, "a", "z", 1, 9);
  private static final Tree TREE =
      Tree.of(
          List.of(
              Level.of(List.of(NEW, OLD)), Level.of(List.of(MIDDLE)), Level.of(List.of(BOTTOM))));

  private static Key key(String text) {
    return Key.of(Data.bytes(text));
  }

  private static Run run(long id, String first, String last, long oldest, long newest) {
    return new Run(id, 100, new Span(key(first), key(last)), 2, 2, 0, oldest, newest);
  }

  private static Plan.Output to(String from, int level) {
    return new Plan.Output(key(from), level, 100);
  }

  private static void assertRefused(Plan plan, Tree tree, String reason) {
    assertThatThrownBy(() -> CheckedPlan.of(plan, tree)).hasMessageContaining(reason);
  }

  @Test
  void theOlderRunOfAStackMaySinkButNotTheNewer() {
    assertThat(CheckedPlan.of(new Plan.Move(List.of(OLD), 1), TREE).topLevel()).isZero();
    assertRefused(new Plan.Move(List.of(NEW), 1), TREE, "Run 1 would sink below run 2");
  }

  @Test
  void aRangeMaySkipALevelOnlyWhereThatIsEmpty() {
    Plan around = new Plan.Merge(List.of(NEW, OLD), List.of(to("", 2), to("p", 1), to("u", 2)));

    assertThat(CheckedPlan.of(around, TREE).inputIds()).containsExactlyInAnyOrder(1L, 2L);
    assertRefused(
        new Plan.Merge(List.of(NEW, OLD), List.of(to("", 2), to("q", 1))), TREE, "below run 3");
  }

  @Test
  void aFlushStopsAboveTheFirstLevelThatItOverlaps() {
    Tree tree =
        Tree.of(List.of(Level.of(List.of(NEW)), Level.of(List.of()), Level.of(List.of(MIDDLE))));

    assertThat(CheckedPlan.landing(tree, NEW.span(), 5)).isZero();
    assertThat(CheckedPlan.landing(tree, MIDDLE.span(), 5)).isOne();
    assertThat(CheckedPlan.landing(tree, new Span(key("x"), key("y")), 5)).isEqualTo(5);
    assertThat(CheckedPlan.landing(tree, MIDDLE.span(), -3)).isZero();
  }

  @Test
  void refusesMalformedPlans() {
    assertRefused(new Plan.Move(List.of(BOTTOM), 1), TREE, "would rise");
    assertRefused(new Plan.Move(List.of(BOTTOM), 2), TREE, "where it is");
    assertRefused(
        new Plan.Move(List.of(BOTTOM), 3),
        TREE.whileRunning(List.of(new Plan.Move(List.of(BOTTOM), 4))),
        "busy");
    assertRefused(new Plan.Move(List.of(BOTTOM, BOTTOM), 3), TREE, "twice");
    assertRefused(new Plan.Move(List.of(run(9, "a", "b", 1, 1)), 3), TREE, "not in the tree");
    assertRefused(new Plan.Move(List.of(), 3), TREE, "no inputs");
    assertRefused(new Plan.Move(List.of(BOTTOM), 64), TREE, "no level 64");
    assertRefused(new Plan.Merge(List.of(BOTTOM), List.of(to("a", 2))), TREE, "first key");
    assertRefused(
        new Plan.Merge(List.of(BOTTOM), List.of(to("", 2), to("b", 2), to("a", 2))),
        TREE,
        "out of order");
  }
}
