package dev.tegula.internal.version;

import dev.tegula.CorruptionException;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.Table;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Estimates {@link Run#obsoletedBytes} for the new tables of an edit, by looking a few of their
 * keys up in the tables that the edit leaves. Each key counts only the next older version, so a sum
 * over runs counts every dead entry once, and stays right when other runs are merged.
 */
public final class ObsoletedBytes {
  /** The standard error is at most 9% of a table, and much less for a sum of tables. */
  private static final int SAMPLES = 32;

  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  private record Sample(byte[] key, long sequence, EntryKind kind) {}

  private final Version version;
  private final Set<Run> leaving;
  private final GetContext lookup = new GetContext();

  private ObsoletedBytes(Version version, List<Run> leaving) {
    this.version = version;
    this.leaving = Set.copyOf(leaving);
  }

  /** Adds the estimates to an edit's tables. The version must stay pinned meanwhile. */
  public static void estimate(PendingEdit edit, Version version) {
    ObsoletedBytes estimator = new ObsoletedBytes(version, edit.removedRuns);
    edit.tables.replaceAll(
        added -> {
          Table table = added.table();
          RunNotes notes = RunNotes.of(table.run()).withObsoleted(estimator.of(table));
          return new PendingEdit.NewTable(added.level(), table.with(notes));
        });
  }

  private long of(Table table) {
    Run run = table.run();
    try {
      return overlapsOlder(run) ? sample(table) : 0;
    } catch (CorruptionException e) {
      return 0; // A read or a compaction reports the damage.
    }
  }

  private boolean overlapsOlder(Run run) {
    Tree tree = version.tree();
    return IntStream.range(0, tree.depth())
        .mapToObj(level -> tree.level(level).overlapping(run.span()))
        .flatMap(nodes -> nodes.stream().flatMap(node -> node.runs().stream()))
        .anyMatch(
            other -> other.oldestSequence() < run.newestSequence() && !leaving.contains(other));
  }

  private long sample(Table table) {
    List<Sample> entries = new ArrayList<>();
    table.sample(
        SAMPLES,
        entry ->
            entries.add(new Sample(version.order().userKey(entry), entry.sequence, entry.kind)));
    int count = Math.min(SAMPLES, entries.size());
    double bytes = 0;
    for (long i = 0; i < count; i++) {
      bytes +=
          obsoletedBy(
              entries.get((int) ((2 * i + 1) * entries.size() / (2L * count))), table.run());
    }
    return Math.round(bytes / count * table.run().keys());
  }

  /** A tombstone goes with the entry that it hides, and so does an operand, by being folded. */
  private double obsoletedBy(Sample sample, Run own) {
    lookup.start(version.order(), sample.key, sample.sequence - 1).newestOnly = true;
    List<Table> spanning = new ArrayList<>();
    version.tables().addSpanning(lookup.key, lookup.key.length, spanning);
    for (Table table : spanning) {
      if (!leaving.contains(table.run())) {
        table.get(lookup);
      }
      if (lookup.isFound()) {
        boolean isOperand = sample.kind.isOperand();
        return (isOperand ? 0 : meanEntry(table.run()))
            + (isOperand || sample.kind == EntryKind.DELETE ? meanEntry(own) : 0);
      }
    }
    return 0;
  }

  private static double meanEntry(Run run) {
    return (double) run.bytes() / run.entries();
  }
}
