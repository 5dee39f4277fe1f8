package dev.tegula.spi;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Collection;

/** A key range, from {@code first} to {@code last}, both included. */
public record Span(Key first, Key last) {
  /** Refuses a span that ends before it starts. */
  public Span {
    checkArgument(
        !last.isBefore(first),
        "The span from %s to %s is backwards. Give the lower key first.",
        first,
        last);
  }

  /** Returns the smallest span that covers all the runs, of which there must be at least one. */
  public static Span covering(Collection<Run> runs) {
    return runs.stream().map(Run::span).reduce(Span::union).orElseThrow();
  }

  /** Returns whether some key is in both spans. */
  public boolean overlaps(Span other) {
    return !last.isBefore(other.first) && !other.last.isBefore(first);
  }

  /** Returns the smallest span that covers both. */
  public Span union(Span other) {
    return new Span(
        other.first.isBefore(first) ? other.first : first,
        last.isBefore(other.last) ? other.last : last);
  }
}
