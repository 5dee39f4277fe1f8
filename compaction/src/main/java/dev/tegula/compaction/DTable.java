package dev.tegula.compaction;

import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.List;

/**
 * The runs of one level in one range of keys, which are segments of one file unless some were
 * moved.
 *
 * @param from the first key of the range, which ends where the next DTable's starts
 * @param segments oldest first. An emptied DTable has none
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

  /** Returns the bytes that it has taken for each write to the store, up to a sequence number. */
  double load(long now) {
    return bytes() / (now + 1.0 - segments.stream().mapToLong(Run::oldestSequence).min().orElse(0));
  }
}
