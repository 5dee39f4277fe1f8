package dev.tegula.spi;

import java.util.List;

/**
 * A stack of runs in one level, which overlap each other and no other run of that level.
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
