package dev.tegula;

import dev.tegula.Stats.Operation;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ReadView;
import dev.tegula.internal.write.Update;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The write operations. On a {@link Store} or {@link Keyspace} they take effect at once, and on a
 * {@link Transaction} when it commits.
 */
public abstract sealed class StoreWriter extends StoreReader permits Keyspace, TransactionView {
  StoreWriter(Engine engine, LsmTree tree, @Nullable ReadView view) {
    super(engine, tree, view);
  }

  /** Puts a value, or deletes the key if it is null. A negative expiry is a time to live. */
  abstract void apply(byte[] key, byte @Nullable [] value, long expiry);

  abstract void applyOperand(byte[] key, byte[] operand, long expiry);

  abstract byte @Nullable [] apply(byte[] key, Update update);

  /** Returns a view of this keyspace whose keys and values are of other types. */
  public <K, V> TypedStore<K, V> typed(Codec<K> keys, Codec<V> values) {
    return new TypedStore<>(
        this, Arguments.present(keys, "keys"), Arguments.present(values, "values"));
  }

  /** Sets the value of a key, which then does not expire. */
  public void put(byte[] key, byte[] value) {
    put(key, value, EntryKind.NEVER);
  }

  /** Sets the value of a key, which expires after a time that is rounded up to milliseconds. */
  public void put(byte[] key, byte[] value, Duration timeToLive) {
    put(key, value, -millis(timeToLive));
  }

  private void put(byte[] key, byte[] value, long expiry) {
    long start = counters.start();
    apply(Arguments.key(key), Arguments.value(value), expiry);
    finish(Operation.PUT, start);
  }

  /** Removes a key, if it is there. */
  public void delete(byte[] key) {
    long start = counters.start();
    apply(Arguments.key(key), null, EntryKind.NEVER);
    finish(Operation.DELETE, start);
  }

  /** Removes every key of a range by writing one range tombstone, however many keys it has. */
  public abstract void deleteRange(KeyRange range);

  /**
   * Writes a merge operand, which the keyspace's {@link Merger} combines with the key's value. Only
   * the operand is written, and it causes no conflict in a transaction. The key keeps any expiry
   * that it has.
   *
   * @throws IllegalStateException if the keyspace has no merger
   * @throws IllegalArgumentException if a built-in merger does not take the operand
   */
  public void merge(byte[] key, byte[] operand) {
    merge(key, operand, EntryKind.NEVER);
  }

  /**
   * Writes a merge operand, as {@link #merge(byte[], byte[])} does. If the key is absent, its new
   * value expires after the time to live.
   */
  public void merge(byte[] key, byte[] operand, Duration timeToLive) {
    merge(key, operand, -millis(timeToLive));
  }

  private void merge(byte[] key, byte[] operand, long expiry) {
    long start = counters.start();
    applyOperand(Arguments.key(key), Arguments.value(operand), expiry);
    finish(Operation.MERGE, start);
  }

  /**
   * Replaces a key's value by a function of it, atomically against every other write.
   *
   * <p>The function gets null if the key is absent, and returns null to delete it. It may read this
   * store. Since it may run more than once, any write, flush or close from inside it throws {@link
   * IllegalStateException}. If it throws, nothing is written. The key keeps any expiry that it has.
   *
   * @return the new value
   */
  public byte @Nullable [] update(byte[] key, UnaryOperator<byte @Nullable []> function) {
    return update(key, function, 0, false);
  }

  /**
   * Updates a key, as {@link #update} does. If the key is absent, its new value expires after the
   * time to live, which suits the window of a rate limit.
   */
  public byte @Nullable [] updateExpiring(
      byte[] key, Duration timeToLive, UnaryOperator<byte @Nullable []> function) {
    return update(key, function, millis(timeToLive), false);
  }

  /**
   * Atomically sets a key if it has the expected value, and returns whether it did. A null {@code
   * expected} means that the key must be absent, and a null {@code value} deletes it. The key keeps
   * any expiry that it has.
   */
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    return compareAndSet(key, expected, value, 0);
  }

  /**
   * Sets a key as {@link #compareAndSet} does, and makes the new value expire after the time to
   * live. Pass null as {@code expected} to acquire a lease or claim an idempotency key, and the
   * holder's own value to renew the lease.
   */
  public boolean compareAndSetExpiring(
      byte[] key, byte @Nullable [] expected, byte[] value, Duration timeToLive) {
    return compareAndSet(key, expected, Arguments.present(value, "value"), millis(timeToLive));
  }

  private boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte @Nullable [] value, long timeToLive) {
    checked(value);
    return update(
            key, old -> Arrays.equals(old, expected) ? value : Update.UNCHANGED, timeToLive, true)
        != Update.UNCHANGED;
  }

  private byte @Nullable [] update(
      byte[] key, UnaryOperator<byte @Nullable []> function, long timeToLive, boolean renews) {
    Arguments.present(function, "function");
    long start = counters.start();
    byte[] value =
        apply(
            Arguments.key(key).clone(),
            new Update(old -> checked(function.apply(old)), timeToLive, renews));
    finish(Operation.UPDATE, start);
    return value;
  }

  private static byte @Nullable [] checked(byte @Nullable [] value) {
    return value == null ? null : Arguments.value(value);
  }

  private static long millis(Duration timeToLive) {
    return Arguments.millis(timeToLive, "timeToLive");
  }
}
