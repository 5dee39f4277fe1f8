package dev.tegula.internal.key;

import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.ObjectPool;
import dev.tegula.spi.Run;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of one get: its key, hashed once, and the newest put or tombstone found so far.
 * Reusable.
 *
 * <p>A merge operand does not end the search. It is collected in {@link #operands}, so a caller
 * that asks which version is current, such as blob garbage collection, gets the base value beneath
 * the operands.
 */
public final class GetContext {
  private static final byte[] NO_KEY = {};
  private static final int MAX_KEPT_OPERANDS = 128;

  /** The user key. {@code key} is its {@linkplain KeyOrder#treeKey tree key}. */
  public byte[] userKey = NO_KEY;

  public byte[] key = NO_KEY;
  public long hash;

  /** The highest sequence number that this get may see. */
  public long visible;

  /** The newest version found, without its key. At first, a tombstone with sequence number 0. */
  public final Entry found = new Entry();

  /**
   * The merge operands met, in no order and perhaps twice. Some may be older than {@code found}.
   */
  public final List<Operand> operands = new ArrayList<>(0);

  /** Whether an operand counts as found, like any other version. */
  public boolean newestOnly;

  /** The first table that was searched. {@code searched} counts them all. */
  public @Nullable Run firstSearched;

  public int searched;

  /** The Bloom cluster column that was read last. {@code columnOwner} is its cluster. */
  public @Nullable ByteBuffer column;

  public @Nullable Object columnOwner;

  /**
   * The table that has already looked the key up in its index, if any. {@code place} is the result.
   */
  public @Nullable Object placeOwner;

  public int place;

  /** An object that a table reader leaves for the next to reuse. */
  public @Nullable Object scratch;

  /** Whether this context refers to so much heap that it should not be kept for reuse. */
  public boolean bulky;

  public int filterNegatives;
  public int filterPositives;
  public int filterFalsePositives;

  public GetContext start(KeyOrder order, byte[] wanted, long sequence) {
    userKey = wanted;
    key = order.treeKey(wanted);
    hash = order.hash(wanted, 0, wanted.length);
    visible = sequence;
    assumeDeletedAt(0);
    newestOnly = false;
    if (!operands.isEmpty()) {
      operands.clear();
    }
    columnOwner = null;
    placeOwner = null;
    searched = 0;
    filterNegatives = 0;
    filterPositives = 0;
    filterFalsePositives = 0;
    return this;
  }

  /** Makes the version found a tombstone, so that only newer ones are taken. */
  public void assumeDeletedAt(long sequence) {
    found.sequence = sequence;
    found.backing = Entry.SAFE;
    found.becomeTombstone();
  }

  public boolean isFound() {
    return found.sequence != 0;
  }

  /**
   * Takes a visible version, unless a newer one has been found already. Returns whether older
   * versions are wanted too.
   */
  public boolean offer(long version, EntryKind kind, ByteBuffer values, int offset, int length) {
    if (version <= found.sequence) {
      return false;
    }
    if (kind.isOperand() && !newestOnly) {
      addOperand(version, kind, values, offset, length);
      return true;
    }
    found.sequence = version;
    found.kind = kind;
    found.setValue(values, offset, length);
    note(values);
    return false;
  }

  private void addOperand(long version, EntryKind kind, ByteBuffer values, int offset, int length) {
    byte[] value = new byte[length - kind.suffix()];
    values.get(offset, value);
    operands.add(
        new Operand(
            version,
            value,
            kind.suffix() == 0 ? EntryKind.NEVER : values.getLong(offset + value.length)));
    bulky |=
        operands.size() > MAX_KEPT_OPERANDS || length > ObjectPool.MAX_BYTES / MAX_KEPT_OPERANDS;
  }

  /** Copies the value that was found to the heap, so that its table can be closed. */
  public void detachValue() {
    byte[] copy = new byte[found.valueLength];
    found.values.get(found.valueOffset, copy);
    found.setValue(Bytes.wrap(copy), 0, copy.length);
    found.backing = Entry.SAFE;
    note(found.values);
  }

  /** Sets {@link #bulky} if a buffer that this context now refers to is a large heap buffer. */
  public void note(ByteBuffer held) {
    bulky |= !held.isDirect() && held.capacity() > ObjectPool.MAX_BYTES;
  }

  /**
   * Turns the version found into a tombstone, and drops operands, if a visible range tombstone
   * covers them.
   */
  public void apply(RangeTombstones ranges) {
    if (!operands.isEmpty() && !ranges.isEmpty()) {
      operands.removeIf(
          each -> ranges.hiding(userKey, 0, userKey.length, each.sequence(), visible) != null);
    }
    if (found.kind != EntryKind.DELETE && !ranges.isEmpty()) {
      RangeTombstone range = ranges.hiding(userKey, 0, userKey.length, found.sequence, visible);
      if (range != null) {
        found.sequence = range.sequence;
        found.becomeTombstone();
      }
    }
  }
}
