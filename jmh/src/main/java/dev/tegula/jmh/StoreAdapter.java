package dev.tegula.jmh;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The common interface of the stores being measured. Each does the same work: it copies its input
 * arrays, and returns new arrays.
 */
interface StoreAdapter extends AutoCloseable {
  void put(byte[] key, byte[] value);

  /** Writes the pairs as one atomic batch. */
  void putAll(byte[][] keys, byte[][] values);

  byte @Nullable [] get(byte[] key);

  List<byte @Nullable []> getAll(List<byte[]> keys);

  /** Opens a cursor on the rows from {@code key} on. */
  Rows from(byte[] key);

  /** Returns whether the store can scan from a key. */
  default boolean isOrdered() {
    return true;
  }

  /** Opens a cursor on every row, in order if the store has one. */
  default Rows all() {
    return from(new byte[0]);
  }

  /** Flushes, and waits until no background work is due. */
  void settle();

  @Override
  void close();

  /** A cursor that starts before its first row. */
  interface Rows extends AutoCloseable {
    boolean next();

    byte[] key();

    byte[] value();

    @Override
    void close();
  }
}
