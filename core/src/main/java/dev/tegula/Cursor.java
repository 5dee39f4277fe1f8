package dev.tegula;

import dev.tegula.internal.view.Scan;

/**
 * Walks a range of keys in one direction, as they were when it was opened.
 *
 * <pre>{@code
 * try (Cursor cursor = store.scan(KeyRange.prefix(user))) {
 *   while (cursor.next()) {
 *     use(cursor.key(), cursor.value());
 *   }
 * }
 * }</pre>
 *
 * <p>It is for one thread at a time, and holds the memtables and files of its moment until it is
 * closed. After that, or once its store is closed, its methods throw {@link IllegalStateException}.
 */
public final class Cursor implements AutoCloseable {
  private final Scan scan;

  Cursor(Scan scan) {
    this.scan = scan;
  }

  /** Moves to the next entry, and returns false if there is none. */
  public boolean next() {
    return scan.next();
  }

  /**
   * Returns a copy of the current key.
   *
   * @throws IllegalStateException unless the last move was a {@link #next} that returned true
   */
  public byte[] key() {
    return scan.key();
  }

  /**
   * Returns a copy of the current value.
   *
   * @throws IllegalStateException unless the last move was a {@link #next} that returned true
   */
  public byte[] value() {
    return scan.value();
  }

  /**
   * Makes {@link #next} yield the first key of the range that is at or after this one, or in
   * reverse at or before it. The key may be on either side of the current one.
   */
  public void seek(byte[] key) {
    scan.seek(Arguments.present(key, "key"));
  }

  /** Lets go of the store's memory and files. Closing again does nothing. */
  @Override
  public void close() {
    scan.close();
  }
}
