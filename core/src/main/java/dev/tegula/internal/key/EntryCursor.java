package dev.tegula.internal.key;

import org.jspecify.annotations.Nullable;

/**
 * Walks entries in one {@link Direction}. Either way the versions of a key come newest first, so
 * whatever reads a cursor works the same in both.
 *
 * <p>An entry is valid until the next call. Null means the end, after which only a seek is allowed.
 */
public interface EntryCursor extends AutoCloseable {
  /**
   * Starts at the gap just before a key. Forward, that returns the first key at or after it, and in
   * reverse the last key before it. Null starts at the cursor's own beginning.
   */
  @Nullable Entry seek(byte @Nullable [] key);

  @Nullable Entry next();

  /** Lets the table cache close the files being read. It must be called at most once. */
  @Override
  default void close() {}
}
