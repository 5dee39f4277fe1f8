package dev.tegula.compaction;

import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.List;

/**
 * The LWC-tree's table: the runs of one level in one key range. They are segments appended to one
 * file, except for runs that a trivial move brought here.
 *
 * @param from the first key of the range, which ends where the next DTable's range starts
 * @param segments the runs, oldest first. A DTable that compaction has emptied has none
 */
record DTable(int level, Key from, List<Run> segments) {
  boolean isEmpty() {
    return segments.isEmpty();
  }

  long bytes() {
    return segments.stream().mapToLong(Run::bytes).sum();
  }

  Span span() {
    return Span.covering(segments);
  }

  Run newest() {
    return segments.get(segments.size() - 1);
  }

  boolean isBusy(Tree tree) {
    return segments.stream().anyMatch(tree::isBusy);
  }

  /**
   * Returns how fast this DTable fills: its size divided by the number of writes to the store
   * between its oldest entry and the sequence number {@code now}.
   */
  double load(long now) {
    return bytes() / (now + 1.0 - segments.stream().mapToLong(Run::oldestSequence).min().orElse(0));
  }
}
