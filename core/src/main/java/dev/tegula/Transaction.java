package dev.tegula;

import static com.google.common.base.Preconditions.checkState;

import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.write.OptimisticTransaction;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A serializable transaction: reads and writes over any keyspaces that take effect together, as if
 * nothing else had run meanwhile. Most programs use {@link Keyspace#transact}, which retries after
 * a conflict.
 *
 * <pre>{@code
 * try (Transaction tx = store.begin()) {
 *   if (tx.in(bookings).get(seat) == null) {
 *     tx.in(bookings).put(seat, guest);
 *   }
 *   tx.commit();
 * }
 * }</pre>
 *
 * <p>It reads a snapshot plus its own writes. It commits only if nothing that it read has been
 * written or has expired since: keys, absent keys, and the part of a range that a cursor went over.
 * Keys that it did not read cause no conflict, and a transaction with no writes always commits. A
 * time to live starts at the commit.
 *
 * <p>It takes no locks, and is for one thread at a time. Its writes are held on the heap, within a
 * {@link WriteBatch}'s limit. Once it has ended, its cursors are closed and its methods throw
 * {@link IllegalStateException}.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws needs no fence.
public final class Transaction extends TransactionView implements AutoCloseable {
  private final Durability durability;

  /** Null within {@code transact}, which ends the transaction itself. */
  private final LeakDetector.@Nullable Watch watch;

  Transaction(Keyspace keyspace, OptimisticTransaction state, boolean watched) {
    super(keyspace.engine, keyspace.tree, state, null);
    this.durability = keyspace.durability;
    this.watch = watched ? engine.leaks.watch(this, "transaction", state::close) : null;
  }

  /**
   * Returns a view through which this transaction reads and writes another keyspace.
   *
   * @throws IllegalArgumentException if the keyspace belongs to another store
   */
  public StoreWriter in(Keyspace keyspace) {
    return viewOf(keyspace);
  }

  /** Returns a typed view through which this transaction reads and writes that view's keyspace. */
  public <K, V> TypedStore<K, V> in(TypedStore<K, V> typed) {
    return viewOf(Arguments.present(typed, "typed").writer).typed(typed.keys, typed.values);
  }

  private StoreWriter viewOf(StoreReader keyspace) {
    Arguments.requireOf(engine, keyspace);
    return new TransactionView(engine, keyspace.tree, state, this);
  }

  /**
   * Applies all the writes, with the store's durability, and ends the transaction.
   *
   * @throws ConflictException if something that it read has changed, in which case the transaction
   *     has ended and written nothing
   */
  public void commit() {
    commit(durability);
  }

  /** Commits with the given durability. */
  public void commit(Durability durability) {
    Arguments.present(durability, "durability");
    checkState(
        watch != null,
        "The function passed to transact must not commit. Return from it to commit, or throw to write nothing.");
    try {
      engine.requireOpen();
      if (!engine.transactions.commit(state, durability)) {
        throw new ConflictException(
            "Something that the transaction read has changed or expired, so it wrote nothing. Run it again, or use transact, which retries automatically.");
      }
    } finally {
      close();
    }
  }

  /** Discards the writes, unless they have been committed. Closing again does nothing. */
  @Override
  public void close() {
    if (watch == null) {
      state.close();
    } else {
      watch.close();
    }
    Reference.reachabilityFence(this);
  }
}
