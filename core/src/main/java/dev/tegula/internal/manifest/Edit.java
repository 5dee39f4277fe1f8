package dev.tegula.internal.manifest;

import dev.tegula.internal.entry.RangeDelete;
import dev.tegula.spi.Run;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change to the store's {@link Contents}. A run that moves is removed and added.
 *
 * @param progress how far a flush has got, or null for other work
 */
public record Edit(
    Set<Long> removed,
    List<Placed> added,
    List<ValueRun> removedValues,
    List<ValueRun> addedValues,
    List<RangeDelete> addedRanges,
    @Nullable Progress progress) {
  /** A run and its level. */
  public record Placed(int level, Run run) {}

  /** Returns an edit of the tree alone. */
  public static Edit of(Set<Long> removed, List<Placed> added) {
    return new Edit(removed, added, List.of(), List.of(), List.of(), null);
  }
}
