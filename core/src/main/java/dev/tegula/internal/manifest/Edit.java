package dev.tegula.internal.manifest;

import dev.tegula.spi.Run;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change to the store's {@link Contents}. A run that moves is removed and added.
 *
 * @param progress how far a flush has got, or null for a compaction
 */
public record Edit(Set<Long> removed, List<Placed> added, @Nullable Progress progress) {
  /** A run and its level. */
  public record Placed(int level, Run run) {}
}
