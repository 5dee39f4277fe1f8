package dev.tegula.internal.io;

import dev.tegula.internal.cache.TableCache;

/** Reads one format from a {@link FileContent}, which it owns. */
public interface ContentReader extends TableCache.Reader {
  /** Returns the content. Call its {@code requireIntact} before trusting what was read. */
  FileContent content();

  @Override
  default boolean isMapped() {
    return content().mapping() != null;
  }

  @Override
  default long memory() {
    return content() instanceof PositionalContent unmapped ? unmapped.residentBytes() : 0;
  }

  @Override
  default void close() {
    content().close();
  }
}
