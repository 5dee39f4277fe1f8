package dev.tegula.spi;

import java.util.List;

/**
 * A group of overlapping runs (SSTables) in one level, which overlap no other run of that level.
 * Under leveled compaction, a node below level 0 is a single SSTable.
 *
 * @param span the keys that the runs cover between them
 * @param runs newest first, by their latest write
 */
public record Node(Span span, List<Run> runs) {
  /** Keeps an immutable copy of the runs. */
  public Node {
    runs = List.copyOf(runs);
  }

  /** Returns the size of all the runs. */
  public long bytes() {
    long bytes = 0;
    for (Run run : runs) {
      bytes += run.bytes();
    }
    return bytes;
  }
}
