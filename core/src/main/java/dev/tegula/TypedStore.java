package dev.tegula;

import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A typed view of a {@link Store} or {@link Keyspace}. Each method behaves like its method of the
 * same name. {@link WriteBatch} and {@link Snapshot#in(TypedStore)} take typed views too.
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
  final Keyspace keyspace;

  TypedStore(Keyspace keyspace, Codec<K> keys, Codec<V> values) {
    super(keyspace, keys, values);
    this.keyspace = keyspace;
  }

  /** Sets the value of a key. */
  public void put(K key, V value) {
    keyspace.put(key(key), value(value));
  }

  /** Sets the value of a key, for a time. */
  public void put(K key, V value, Duration timeToLive) {
    keyspace.put(key(key), value(value), timeToLive);
  }

  /** Removes a key, if it is there. */
  public void delete(K key) {
    keyspace.delete(key(key));
  }

  /** Removes the keys from {@code from}, inclusive, to {@code to}, exclusive. */
  public void deleteRange(K from, K to) {
    keyspace.deleteRange(KeyRange.between(key(from), key(to)));
  }

  /** Replaces a key's value by a function of it, atomically, and returns the new value. */
  public @Nullable V update(K key, UnaryOperator<@Nullable V> function) {
    Arguments.present(function, "function");
    return decode(keyspace.update(key(key), old -> encode(function.apply(decode(old)))));
  }

  /** Sets a key if its value has the bytes of the one expected, and returns whether it did. */
  public boolean compareAndSet(K key, @Nullable V expected, @Nullable V value) {
    return keyspace.compareAndSet(key(key), encode(expected), encode(value));
  }

  byte[] value(V value) {
    return values.encode(Arguments.present(value, "value"));
  }

  private byte @Nullable [] encode(@Nullable V value) {
    return value == null ? null : values.encode(value);
  }
}
