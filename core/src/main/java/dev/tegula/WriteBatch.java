package dev.tegula;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes to apply together, in order, with {@link Store#write}. They may be to any keyspaces of one
 * store. Those that name none go to the keyspace that the batch is written to.
 *
 * <p>A batch copies what it is given, up to 1 GiB of keys and values, and can be written again or
 * cleared and reused. It is for one thread at a time.
 */
public final class WriteBatch {

  private final Batch writes = new Batch();

  /** The keyspaces that writes have named, or null if none has. */
  private @Nullable Set<StoreReader> named;

  /** Creates an empty batch. */
  public WriteBatch() {}

  /** Adds a put, and returns this batch. */
  public WriteBatch put(byte[] key, byte[] value) {
    return add(null, key, value, EntryKind.NEVER);
  }

  /** Adds a put whose time to live starts when the batch is written, and returns this batch. */
  public WriteBatch put(byte[] key, byte[] value, Duration timeToLive) {
    return add(null, key, value, lifetime(timeToLive));
  }

  /** Adds a put that expires at an instant, to the millisecond, and returns this batch. */
  public WriteBatch put(byte[] key, byte[] value, Instant expiry) {
    return add(null, key, value, Arguments.expiry(expiry));
  }

  /** Adds a put to a keyspace, and returns this batch. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value) {
    return add(present(keyspace), key, value, EntryKind.NEVER);
  }

  /** Adds a put to a keyspace with a time to live, and returns this batch. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value, Duration timeToLive) {
    return add(present(keyspace), key, value, lifetime(timeToLive));
  }

  /** Adds a put to a keyspace that expires at an instant, and returns this batch. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value, Instant expiry) {
    return add(present(keyspace), key, value, Arguments.expiry(expiry));
  }

  /** Adds a put to the keyspace of a typed view, and returns this batch. */
  public <K, V> WriteBatch put(TypedStore<K, V> typed, K key, V value) {
    return add(keyspaceOf(typed), typed.key(key), typed.value(value), EntryKind.NEVER);
  }

  /** Adds a put to the keyspace of a typed view with a time to live, and returns this batch. */
  public <K, V> WriteBatch put(TypedStore<K, V> typed, K key, V value, Duration timeToLive) {
    return add(keyspaceOf(typed), typed.key(key), typed.value(value), lifetime(timeToLive));
  }

  /** Adds a deletion, and returns this batch. */
  public WriteBatch delete(byte[] key) {
    return addDeletion(null, key);
  }

  /** Adds a deletion from a keyspace, and returns this batch. */
  public WriteBatch delete(Keyspace keyspace, byte[] key) {
    return addDeletion(present(keyspace), key);
  }

  /** Adds a deletion from the keyspace of a typed view, and returns this batch. */
  public <K> WriteBatch delete(TypedStore<K, ?> typed, K key) {
    return addDeletion(keyspaceOf(typed), typed.key(key));
  }

  /** Adds a merge operand, and returns this batch. It is checked when the batch is written. */
  public WriteBatch merge(byte[] key, byte[] operand) {
    return addOperand(null, key, operand);
  }

  /** Adds a merge operand to a keyspace, and returns this batch. */
  public WriteBatch merge(Keyspace keyspace, byte[] key, byte[] operand) {
    return addOperand(present(keyspace), key, operand);
  }

  /** Adds a merge operand to the keyspace of a typed view, and returns this batch. */
  public <K, V> WriteBatch merge(TypedStore<K, V> typed, K key, V operand) {
    return addOperand(keyspaceOf(typed), typed.key(key), typed.value(operand));
  }

  /** Adds a range tombstone, and returns this batch. Its bounds have a key's size limit. */
  public WriteBatch deleteRange(KeyRange range) {
    return addRange(null, range);
  }

  /** Adds a range tombstone to a keyspace, and returns this batch. */
  public WriteBatch deleteRange(Keyspace keyspace, KeyRange range) {
    return addRange(present(keyspace), range);
  }

  private static Keyspace present(Keyspace keyspace) {
    return Arguments.present(keyspace, "keyspace");
  }

  private static StoreReader keyspaceOf(TypedStore<?, ?> typed) {
    return Arguments.present(typed, "typed").writer;
  }

  private static long lifetime(Duration timeToLive) {
    return -Arguments.millis(timeToLive, "timeToLive");
  }

  private WriteBatch addDeletion(@Nullable StoreReader keyspace, byte[] key) {
    in(keyspace, Arguments.key(key).length).add(key, null);
    return this;
  }

  private WriteBatch addOperand(@Nullable StoreReader keyspace, byte[] key, byte[] operand) {
    in(keyspace, Arguments.key(key).length + Arguments.value(operand).length)
        .addOperand(key, operand, EntryKind.NEVER);
    return this;
  }

  private WriteBatch add(@Nullable StoreReader keyspace, byte[] key, byte[] value, long expiry) {
    in(keyspace, Arguments.key(key).length + Arguments.value(value).length).add(key, value, expiry);
    return this;
  }

  private WriteBatch addRange(@Nullable Keyspace keyspace, KeyRange range) {
    int bytes = Arguments.sizeOf(range);
    if (!range.isEmpty()) {
      in(keyspace, bytes).addRange(range.from, range.to);
    }
    return this;
  }

  /** Returns the encoded writes, ready for one of this size to a keyspace. */
  private Batch in(@Nullable StoreReader keyspace, int bytes) {
    Arguments.requireRoom(writes, bytes, "batch");
    if (keyspace == null) {
      return writes.use(Batch.UNQUALIFIED);
    }
    keyspace.tree.requirePresent();
    named = named == null ? new HashSet<>() : named;
    named.add(keyspace);
    return writes.use(keyspace.tree.id);
  }

  /** Returns a visitor that copies logged writes into this batch, directed at a keyspace. */
  Batch.Visitor copierTo(Keyspace keyspace) {
    return (kind, bytes, keyAt, keyLength, valueLength) ->
        in(keyspace, keyLength + valueLength - kind.suffix())
            .copy(kind, bytes, keyAt, keyLength, valueLength);
  }

  /** Returns the writes as the engine takes them, when the batch is written to a keyspace. */
  Batch writesFor(Keyspace target) {
    if (named != null) {
      named.forEach(keyspace -> Arguments.requireOf(target.engine, keyspace));
    }
    return writes.resolve(target.engine.clock(), target.tree.id);
  }

  /** Returns the number of writes. */
  public int size() {
    return writes.count();
  }

  /** Returns whether there are no writes. */
  public boolean isEmpty() {
    return writes.count() == 0;
  }

  /** Removes every write. */
  public void clear() {
    writes.clear();
    named = null;
  }
}
