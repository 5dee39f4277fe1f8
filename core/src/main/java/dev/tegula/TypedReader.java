package dev.tegula;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The reads of a {@link TypedStore}, from its keyspace as it is now or {@linkplain
 * Snapshot#in(TypedStore) as a snapshot has it}. Each method behaves like the one of the same name
 * in {@link StoreReader}.
 */
public sealed class TypedReader<K, V> permits TypedStore {
  final Codec<K> keys;
  final Codec<V> values;
  private final StoreReader reader;

  TypedReader(StoreReader reader, Codec<K> keys, Codec<V> values) {
    this.reader = reader;
    this.keys = keys;
    this.values = values;
  }

  /** Returns the value of a key, or null if it has none. */
  public @Nullable V get(K key) {
    return decode(reader.get(key(key)));
  }

  /** Returns the values of some keys as of one moment, with null for those that have none. */
  public List<@Nullable V> getAll(List<? extends K> wanted) {
    List<@Nullable V> found = new ArrayList<>();
    reader
        .getAll(Lists.transform(Arguments.present(wanted, "keys"), this::key))
        .forEach(value -> found.add(decode(value)));
    return found;
  }

  /** Returns every entry, in key order if the store has one. The caller must close the stream. */
  public Stream<Map.Entry<K, V>> stream() {
    return stream(reader.isOrdered() ? reader.scan(KeyRange.all()) : reader.scanUnordered());
  }

  /** Returns the entries in {@code [from, to)}. The caller must close the stream. */
  public Stream<Map.Entry<K, V>> stream(K from, K to) {
    return stream(reader.scan(KeyRange.between(key(from), key(to))));
  }

  /**
   * Returns the entries of a range, such as a {@linkplain TupleCodec#prefix tuple's prefix}. The
   * caller must close the stream.
   */
  public Stream<Map.Entry<K, V>> stream(KeyRange range) {
    return stream(reader.scan(range));
  }

  /** Returns the entries of a range, from its last key. The caller must close the stream. */
  public Stream<Map.Entry<K, V>> streamReverse(KeyRange range) {
    return stream(reader.scanReverse(range));
  }

  /** Returns the entries of any cursor, such as a snapshot's. Closing the stream closes it. */
  public Stream<Map.Entry<K, V>> stream(Cursor cursor) {
    return Arguments.present(cursor, "cursor").stream()
        .map(entry -> Map.entry(keys.decode(entry.getKey()), values.decode(entry.getValue())));
  }

  final byte[] key(K key) {
    return keys.encode(Arguments.present(key, "key"));
  }

  final @Nullable V decode(byte @Nullable [] bytes) {
    return bytes == null ? null : values.decode(bytes);
  }
}
