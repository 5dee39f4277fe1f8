package dev.tegula.internal.compaction;

import dev.tegula.internal.table.FilterSummaries;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A plan to run, and what the engine adds to it.
 *
 * @param conversion how values should move between tables and blob files, if at all
 * @param dropsReplaced whether to look each entry up, and drop those that other tables hide
 */
record Compaction(
    CheckedPlan checked, BlobConverter.@Nullable Rule conversion, boolean dropsReplaced) {
  static Compaction of(CheckedPlan checked) {
    return new Compaction(checked, null, false);
  }

  Plan plan() {
    return checked.plan();
  }

  /** Returns the most that a plan should write. */
  static long outputSize(Plan plan) {
    if (plan instanceof Plan.Merge) {
      return plan.inputs().stream().mapToLong(Run::bytes).sum();
    }
    return plan instanceof Plan.Summarize ? FilterSummaries.sizeFor(plan.inputs()) : 0;
  }

  long outputSize() {
    return outputSize(plan()) + (conversion == null ? 0 : conversion.budget);
  }

  /** Returns a plain merge of the same inputs. If this is no merge, they stay in their level. */
  Compaction asPlainMerge() {
    if (plan() instanceof Plan.Merge) {
      return of(checked);
    }
    long size = plan().inputs().stream().mapToLong(Run::bytes).max().orElseThrow();
    Plan.Output output = new Plan.Output(Key.FIRST, checked.topLevel(), size);
    return of(new CheckedPlan(new Plan.Merge(plan().inputs(), List.of(output)), checked.inputs()));
  }
}
