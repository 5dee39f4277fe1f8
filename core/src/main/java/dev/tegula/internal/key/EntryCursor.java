package dev.tegula.internal.key;

import org.jspecify.annotations.Nullable;

/**
 * An internal iterator over entries in one {@link Direction}. Either way the versions of a key come
 * newest first, so whatever reads a cursor works the same in both.
 *
 * <p>An entry is valid until the next call. Null means the end, after which only a seek is allowed.
 */
public interface EntryCursor extends AutoCloseable {
  /**
   * Returns the first entry at or after a key, or in reverse that of the last key strictly before
   * it. A null key seeks to the first entry in the cursor's direction.
   */
  @Nullable Entry seek(byte @Nullable [] key);

  @Nullable Entry next();

  /**
   * Skips entries that a range tombstone hides, where that is cheaper than stepping over them, and
   * returns the cursor's new current entry. It never skips an entry that is newer than the
   * tombstone.
   *
   * @param current the entry that the cursor is at, which is not before the tombstone's range
   */
  default @Nullable Entry skip(Entry current, RangeTombstone range) {
    return current;
  }

  /** Lets the table cache close the files being read. It must be called at most once. */
  @Override
  default void close() {}
}
