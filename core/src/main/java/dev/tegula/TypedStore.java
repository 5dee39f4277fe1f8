package dev.tegula;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A typed view of a {@link Store}. Each method behaves like the store's method of the same name.
 *
 * <pre>{@code
 * TypedStore<String, Long> counts = store.typed(Codec.strings(), Codec.longs());
 * counts.update("visits", old -> old == null ? 1 : old + 1);
 * try (Stream<Map.Entry<String, Long>> entries = counts.stream()) {
 *   entries.forEach(System.out::println);
 * }
 * }</pre>
 */
public final class TypedStore<K, V> {
  private final Store store;
  private final Codec<K> keys;
  private final Codec<V> values;

  TypedStore(Store store, Codec<K> keys, Codec<V> values) {
    this.store = store;
    this.keys = keys;
    this.values = values;
  }

  /** Returns the value of a key, or null if it has none. */
  public @Nullable V get(K key) {
    return decode(store.get(key(key)));
  }

  /** Returns the values of some keys as of one moment, with null for those that have none. */
  public List<@Nullable V> getAll(List<? extends K> wanted) {
    List<@Nullable V> found = new ArrayList<>();
    store
        .getAll(Lists.transform(Arguments.present(wanted, "keys"), this::key))
        .forEach(value -> found.add(decode(value)));
    return found;
  }

  /** Sets the value of a key. */
  public void put(K key, V value) {
    store.put(key(key), values.encode(Arguments.present(value, "value")));
  }

  /** Sets the value of a key, for a time. */
  public void put(K key, V value, Duration timeToLive) {
    store.put(key(key), values.encode(Arguments.present(value, "value")), timeToLive);
  }

  /** Removes a key, if it is there. */
  public void delete(K key) {
    store.delete(key(key));
  }

  /** Removes the keys from {@code from}, inclusive, to {@code to}, exclusive. */
  public void deleteRange(K from, K to) {
    store.deleteRange(KeyRange.between(key(from), key(to)));
  }

  /** Replaces a key's value by a function of it, atomically, and returns the new value. */
  public @Nullable V update(K key, UnaryOperator<@Nullable V> function) {
    Arguments.present(function, "function");
    return decode(store.update(key(key), old -> encode(function.apply(decode(old)))));
  }

  /** Sets a key if its value has the bytes of the one expected, and returns whether it did. */
  public boolean compareAndSet(K key, @Nullable V expected, @Nullable V value) {
    return store.compareAndSet(key(key), encode(expected), encode(value));
  }

  /** Returns every entry, in key order if the store has one. The caller must close the stream. */
  public Stream<Map.Entry<K, V>> stream() {
    return stream(store.isOrdered() ? store.scan(KeyRange.all()) : store.scanUnordered());
  }

  /** Returns the entries in {@code [from, to)}. The caller must close the stream. */
  public Stream<Map.Entry<K, V>> stream(K from, K to) {
    return stream(store.scan(KeyRange.between(key(from), key(to))));
  }

  /** Returns the entries of any cursor, such as a snapshot's. Closing the stream closes it. */
  public Stream<Map.Entry<K, V>> stream(Cursor cursor) {
    return Arguments.present(cursor, "cursor").stream()
        .map(entry -> Map.entry(keys.decode(entry.getKey()), values.decode(entry.getValue())));
  }

  private byte[] key(K key) {
    return keys.encode(Arguments.present(key, "key"));
  }

  private byte @Nullable [] encode(@Nullable V value) {
    return value == null ? null : values.encode(value);
  }

  private @Nullable V decode(byte @Nullable [] bytes) {
    return bytes == null ? null : values.decode(bytes);
  }
}
