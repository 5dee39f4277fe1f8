package dev.tegula.ycsb;

import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link EmbeddedClient} needs of an ordered store. An engine is thread-safe and reports
 * failures as unchecked exceptions.
 */
public interface Engine extends AutoCloseable {
  /** Returns the value of {@code key}, or null when it is absent. */
  byte @Nullable [] get(byte[] key);

  /** Sets the value of {@code key}. */
  void put(byte[] key, byte[] value);

  /**
   * Replaces the value of {@code key}, atomically against every other write.
   *
   * @param change computes the new value from the old, and may run more than once
   * @return false if the key is absent, and so stays absent
   */
  boolean replace(byte[] key, UnaryOperator<byte[]> change);

  /** Removes {@code key} if it is present. */
  void delete(byte[] key);

  /**
   * Passes up to {@code limit} values to the consumer in key order, from {@code from} inclusive to
   * {@code to} exclusive.
   *
   * @throws UnsupportedOperationException if the engine has no key order
   */
  void scan(byte[] from, byte[] to, int limit, Consumer<byte[]> values);

  /** Flushes, waits until no background work is due, and returns the totals since opening. */
  WriteTotals settle();

  @Override
  void close();
}
