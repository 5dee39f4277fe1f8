package dev.tegula.internal.key;

import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.ObjectPool;
import dev.tegula.spi.Run;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One get on its way through memtables and tables: the key, hashed once, and the best answer so
 * far. It can be reused, so that a get allocates nothing.
 */
public final class GetContext {
  private static final byte[] NO_KEY = {};

  /** The key as its user gave it, and as the {@link KeyOrder} has it. */
  public byte[] userKey = NO_KEY;

  public byte[] key = NO_KEY;
  public long hash;

  /** The latest write that this lookup may see. */
  public long visible;

  /** The newest version found, without its key. Until there is one, a deletion numbered zero. */
  public final Entry found = new Entry();

  /** The first run that was searched, and how many were. */
  public @Nullable Run firstSearched;

  public int searched;

  /** The column of clustered filters that was read last, and where it came from. */
  public @Nullable ByteBuffer column;

  public @Nullable Object columnOwner;

  /** Whatever a table's reader keeps for the next. */
  public @Nullable Object scratch;

  /** Whether it refers to so much heap that it should not be kept for reuse. */
  public boolean bulky;

  public int filterNegatives;
  public int filterPositives;
  public int filterFalsePositives;

  public GetContext start(KeyOrder order, byte[] wanted, long sequence) {
    userKey = wanted;
    key = order.treeKey(wanted);
    hash = order.hash(wanted, 0, wanted.length);
    visible = sequence;
    found.sequence = 0;
    found.backing = Entry.SAFE;
    found.becomeTombstone();
    columnOwner = null;
    searched = 0;
    filterNegatives = 0;
    filterPositives = 0;
    filterFalsePositives = 0;
    return this;
  }

  public boolean isFound() {
    return found.sequence != 0;
  }

  /** Takes a visible version, unless a newer one has been found already. */
  public void offer(long version, EntryKind kind, ByteBuffer values, int offset, int length) {
    if (version > found.sequence) {
      found.sequence = version;
      found.kind = kind;
      found.setValue(values, offset, length);
      note(values);
    }
  }

  /** Copies the value that was found to the heap, so that its table can be closed. */
  public void detachValue() {
    byte[] copy = new byte[found.valueLength];
    found.values.get(found.valueOffset, copy);
    found.setValue(Bytes.wrap(copy), 0, copy.length);
    found.backing = Entry.SAFE;
    note(found.values);
  }

  /** Notes a buffer that the lookup, or its scratch, now refers to. */
  public void note(ByteBuffer held) {
    bulky |= !held.isDirect() && held.capacity() > ObjectPool.MAX_BYTES;
  }

  /** Makes what was found a deletion, if one of the ranges that it may see hides that. */
  public void apply(RangeTombstones ranges) {
    if (found.kind != EntryKind.DELETE && !ranges.isEmpty()) {
      RangeTombstone range = ranges.hiding(userKey, 0, userKey.length, found.sequence, visible);
      if (range != null) {
        found.sequence = range.sequence;
        found.becomeTombstone();
      }
    }
  }
}
