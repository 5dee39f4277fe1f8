package dev.tegula;

import com.google.common.collect.AbstractIterator;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.ScanCursor;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * An iterator over a range of keys which sees them as they were when it was opened.
 *
 * <pre>{@code
 * try (Cursor cursor = store.scan(KeyRange.prefix(user))) {
 *   while (cursor.next()) {
 *     use(cursor.key(), cursor.value());
 *   }
 * }
 * }</pre>
 *
 * <p>It is for one thread at a time, and pins the memtables and files that it reads until it is
 * closed. After that, or once its store is closed, its methods throw {@link IllegalStateException}.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws needs no fence.
public final class Cursor implements AutoCloseable {
  private final ScanCursor scan;

  /**
   * Null in a transaction, which closes its cursors. Closing one adds to its reads, which no other
   * thread may do.
   */
  private final LeakDetector.@Nullable Watch watch;

  /** The leak detector must not release a transaction that a cursor still uses. */
  @SuppressWarnings("UnusedVariable")
  private final @Nullable Object owner;

  Cursor(ScanCursor scan, LeakDetector leaks, @Nullable Object owner) {
    this.owner = owner;
    this.scan = scan;
    this.watch = owner == null ? leaks.watch(this, "cursor", scan::close) : null;
  }

  /** Keeps the cursor reachable, so that the leak detector cannot close it during a call. */
  private <T> T fenced(T result) {
    Reference.reachabilityFence(this);
    return result;
  }

  /** Moves to the next entry, and returns false if there is none. */
  public boolean next() {
    return fenced(scan.next());
  }

  /**
   * Moves one entry against the cursor's direction, and returns false if there is none. After a
   * {@link #next} that returned false, it moves to the last entry. After a {@link #seek}, it moves
   * to the entry before the one that {@code next} would yield.
   *
   * @throws UnsupportedOperationException unless the keyspace {@linkplain StoreReader#isOrdered is
   *     ordered}
   */
  public boolean previous() {
    return fenced(scan.previous());
  }

  /**
   * Puts the current key in a buffer and advances its position, without allocating. If the key is
   * larger than the remaining space, the buffer is left unchanged.
   *
   * @return the size of the key, whether it fitted or not
   */
  public int readKey(ByteBuffer into) {
    int size = scan.key(Arguments.writable(into));
    Reference.reachabilityFence(this);
    return size;
  }

  /**
   * Puts the current value in a buffer, as {@link #readKey} does the key. It allocates only if the
   * value is separated (a blob) or has merge operands.
   */
  public int readValue(ByteBuffer into) {
    int size = scan.value(Arguments.writable(into));
    Reference.reachabilityFence(this);
    return size;
  }

  /**
   * Returns a copy of the current key.
   *
   * @throws IllegalStateException unless the last move returned true
   */
  public byte[] key() {
    return fenced(scan.key());
  }

  /**
   * Returns a copy of the current value.
   *
   * @throws IllegalStateException unless the last move returned true
   */
  public byte[] value() {
    return fenced(scan.value());
  }

  /**
   * Returns when the current entry expires, if it does.
   *
   * @throws IllegalStateException unless the last move returned true
   */
  public Optional<Instant> expiry() {
    long expiry = scan.expiry();
    return fenced(
        expiry == EntryKind.NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(expiry)));
  }

  /**
   * Makes {@link #next} yield the first key of the range that is at or after this one, or in
   * reverse at or before it. The key may be on either side of the current one.
   */
  public void seek(byte[] key) {
    scan.seek(Arguments.present(key, "key"));
    Reference.reachabilityFence(this);
  }

  /** Returns the entries that {@link #next} would yield. Closing the stream closes the cursor. */
  public Stream<Map.Entry<byte[], byte[]>> stream() {
    Iterator<Map.Entry<byte[], byte[]>> entries =
        new AbstractIterator<>() {
          @Override
          protected Map.@Nullable Entry<byte[], byte[]> computeNext() {
            return Cursor.this.next() ? Map.entry(key(), value()) : endOfData();
          }
        };
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(entries, Spliterator.ORDERED | Spliterator.NONNULL),
            false)
        .onClose(this::close);
  }

  /** Unpins the memtables and files. Closing again does nothing. */
  @Override
  public void close() {
    if (watch == null) {
      scan.close();
    } else {
      watch.close();
    }
    Reference.reachabilityFence(this);
  }
}
