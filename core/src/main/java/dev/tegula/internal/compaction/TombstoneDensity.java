package dev.tegula.internal.compaction;

import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds where deletions have piled up, from metadata alone.
 *
 * @param settled the last write that every reader sees
 * @param leastGain the fewest bytes that are worth a compaction
 */
record TombstoneDensity(Tree tree, long settled, long leastGain, PurgeHistory history) {
  /** Counts entries. The dead are tombstones, the entries they hide, and superseded versions. */
  record Tally(long dead, long entries, long bytes) {
    static final Tally ZERO = new Tally(0, 0, 0);

    Tally plus(Tally other) {
      return new Tally(dead + other.dead, entries + other.entries, bytes + other.bytes);
    }

    double share() {
      return Math.min(1, (double) dead / Math.max(1, entries));
    }
  }

  private Tally tally(Run run) {
    long dead = 2 * run.tombstones() + run.entries() - run.keys();
    boolean removable = dead > 0 && run.newestSequence() <= settled && !history.hasPurged(run);
    return new Tally(removable ? dead : 0, run.entries(), run.bytes());
  }

  Tally total() {
    return tree.runs().map(this::tally).reduce(Tally.ZERO, Tally::plus);
  }

  private Tally within(Span span) {
    return IntStream.range(0, tree.depth())
        .mapToObj(tree::level)
        .flatMap(level -> level.overlapping(span).stream())
        .flatMap(node -> node.runs().stream())
        .filter(run -> run.span().overlaps(span))
        .map(this::tally)
        .reduce(Tally.ZERO, Tally::plus);
  }

  boolean isWorthwhile(Tally tally) {
    return tally.share() >= GarbageCounts.WORTHWHILE && tally.share() * tally.bytes >= leastGain;
  }

  /** Returns a span worth purging: the whole tree, or else a run that is full of tombstones. */
  Optional<Span> spanToPurge() {
    List<Run> runs = tree.runs().toList();
    if (isWorthwhile(total())) {
      return Optional.of(Span.covering(runs));
    }
    return runs.stream()
        .filter(run -> tally(run).share() >= GarbageCounts.WORTHWHILE)
        .map(Run::span)
        .filter(span -> isWorthwhile(within(span)))
        .findFirst();
  }
}
