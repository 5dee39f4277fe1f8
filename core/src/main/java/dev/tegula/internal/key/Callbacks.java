package dev.tegula.internal.key;

import dev.tegula.CompactionFilter;
import dev.tegula.Merger;
import org.jspecify.annotations.Nullable;

/** The functions that a user has supplied for a keyspace. */
public record Callbacks(@Nullable Merger merger, @Nullable CompactionFilter filter) {
  public static final Callbacks NONE = new Callbacks(null, null);

  /** Returns these callbacks, with any that is null taken from {@code earlier}. */
  public Callbacks over(Callbacks earlier) {
    return new Callbacks(
        merger == null ? earlier.merger : merger, filter == null ? earlier.filter : filter);
  }
}
