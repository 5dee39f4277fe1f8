package dev.tegula;

import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.PendingWrites;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.internal.read.ScanCursor;
import dev.tegula.internal.write.OptimisticTransaction;
import dev.tegula.internal.write.Update;
import org.jspecify.annotations.Nullable;

/** One keyspace of a transaction. */
sealed class TransactionView extends StoreWriter permits Transaction {
  final OptimisticTransaction state;

  /** The leak detector must not release a transaction that a view still uses. */
  private final Object owner;

  /** A null owner is this view itself. */
  TransactionView(
      Engine engine, LsmTree tree, OptimisticTransaction state, @Nullable Transaction owner) {
    super(engine, tree, state.viewOf(tree));
    this.state = state;
    this.owner = owner == null ? this : owner;
  }

  @Override
  final Cursor wrap(ScanCursor scan) {
    state.own(scan);
    return new Cursor(scan, engine.leaks, owner);
  }

  private void requireRoom(int bytes) {
    Arguments.requireRoom(state.batch(), bytes, "transaction");
  }

  @Override
  final void apply(byte[] key, byte @Nullable [] value, long expiry) {
    requireRoom(key.length + (value == null ? 0 : value.length));
    state.write(tree, key, value, expiry);
  }

  @Override
  final void applyOperand(byte[] key, byte[] operand, long expiry) {
    requireRoom(key.length + operand.length);
    state.merge(tree, key, operand, expiry);
  }

  @Override
  final byte @Nullable [] apply(byte[] key, Update update) {
    ReadPath.ExpiringValue old = tree.reads.getWithExpiry(key, view);
    byte[] value = update.function().apply(old.value());
    if (value != Update.UNCHANGED) {
      apply(key, value, PendingWrites.original(update.expiry(old)));
    }
    return value;
  }

  @Override
  public final void deleteRange(KeyRange range) {
    requireRoom(Arguments.sizeOf(range));
    state.requireOpen();
    if (!range.isEmpty()) {
      state.deleteRange(tree, range.from, range.to);
    }
  }
}
