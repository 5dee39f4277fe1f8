package dev.tegula;

import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A typed view of a {@link Store} or {@link Keyspace}. Each method behaves like the one of the same
 * name in {@link StoreWriter}. {@link WriteBatch}, {@link Snapshot#in(TypedStore)} and {@link
 * Transaction#in(TypedStore)} take typed views too.
 *
 * <pre>{@code
 * TypedStore<String, Long> counts = store.typed(Codec.strings(), Codec.longs());
 * counts.update("visits", old -> old == null ? 1 : old + 1);
 * try (Stream<Map.Entry<String, Long>> entries = counts.stream()) {
 *   entries.forEach(System.out::println);
 * }
 * }</pre>
 */
public final class TypedStore<K, V> extends TypedReader<K, V> {
  final StoreWriter writer;

  TypedStore(StoreWriter writer, Codec<K> keys, Codec<V> values) {
    super(writer, keys, values);
    this.writer = writer;
  }

  /** Sets the value of a key. */
  public void put(K key, V value) {
    writer.put(key(key), value(value));
  }

  /** Sets the value of a key, which expires after the time to live. */
  public void put(K key, V value, Duration timeToLive) {
    writer.put(key(key), value(value), timeToLive);
  }

  /** Removes a key, if it is there. */
  public void delete(K key) {
    writer.delete(key(key));
  }

  /** Removes the keys from {@code from}, inclusive, to {@code to}, exclusive. */
  public void deleteRange(K from, K to) {
    writer.deleteRange(KeyRange.between(key(from), key(to)));
  }

  /** Replaces a key's value by a function of it, atomically, and returns the new value. */
  public @Nullable V update(K key, UnaryOperator<@Nullable V> function) {
    Arguments.present(function, "function");
    return decode(writer.update(key(key), old -> encode(function.apply(decode(old)))));
  }

  /**
   * Sets a key if its stored bytes equal the encoding of {@code expected}, and returns whether it
   * did.
   */
  public boolean compareAndSet(K key, @Nullable V expected, @Nullable V value) {
    return writer.compareAndSet(key(key), encode(expected), encode(value));
  }

  /** Updates a key, which expires after a time if it is new, and returns the new value. */
  public @Nullable V updateExpiring(
      K key, Duration timeToLive, UnaryOperator<@Nullable V> function) {
    Arguments.present(function, "function");
    return decode(
        writer.updateExpiring(key(key), timeToLive, old -> encode(function.apply(decode(old)))));
  }

  /** Sets a key as {@link #compareAndSet} does, and makes it expire after the time to live. */
  public boolean compareAndSetExpiring(K key, @Nullable V expected, V value, Duration timeToLive) {
    return writer.compareAndSetExpiring(key(key), encode(expected), value(value), timeToLive);
  }

  /** Writes a merge operand, which the keyspace's merger combines with the key's value. */
  public void merge(K key, V operand) {
    writer.merge(key(key), value(operand));
  }

  /** Merges an operand into a key, which expires after a time if it is new. */
  public void merge(K key, V operand, Duration timeToLive) {
    writer.merge(key(key), value(operand), timeToLive);
  }

  byte[] value(V value) {
    return values.encode(Arguments.present(value, "value"));
  }

  private byte @Nullable [] encode(@Nullable V value) {
    return value == null ? null : values.encode(value);
  }
}
