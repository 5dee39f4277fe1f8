package dev.tegula.internal.cache;

import com.google.common.primitives.Longs;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.ReusableBuffer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A circular log of blocks with a lossy hash index, as in MICA. It allocates nothing once it is
 * full, and the garbage collector sees only a few large arrays. New blocks overwrite the oldest,
 * and a block that is read shortly before it would be overwritten is appended again.
 *
 * <pre>
 * record: table u64 | block u32 | length u32 | bytes, padded to 16
 * </pre>
 *
 * <p>One thread writes at a time, and any other gives up. Readers take no lock. A position counts
 * all the bytes ever written.
 *
 * <ol>
 *   <li>A writer raises {@code end} before it overwrites anything, and indexes a record last.
 *   <li>A reader trusts what it has copied only if {@code end} then shows that it was intact.
 * </ol>
 */
final class BlockRing {
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(long[].class);

  private static final int HEADER = 16;

  /** Small enough not to be a humongous object. */
  private static final int MAX_SEGMENT = 256 << 10;

  private static final int MIN_SEGMENTS = 16;
  private static final int BUCKET = 8;

  /** A bucket is about half full of blocks of 4 KiB. */
  private static final int BYTES_PER_BUCKET = 16 << 10;

  private static final int TAG_BITS = 12;
  private static final int TAG_MASK = (1 << TAG_BITS) - 1;

  private final int segmentSize;
  private final byte[][] segments;
  private final long capacity;

  /** Each slot holds a position in units of 16 bytes, and a hash tag. Allocated on first use. */
  private volatile long @Nullable [] index;

  /** It starts a lap ahead, so that an empty slot looks like one whose record was overwritten. */
  private volatile long end;

  private final AtomicBoolean writing = new AtomicBoolean();

  BlockRing(long bytes) {
    segmentSize =
        (int) Long.highestOneBit(Longs.constrainToRange(bytes / MIN_SEGMENTS, HEADER, MAX_SEGMENT));
    segments = new byte[(int) (bytes / segmentSize)][];
    capacity = (long) segments.length * segmentSize;
    end = capacity + HEADER;
  }

  /** Returns whether a block would fit without overwriting any. */
  boolean hasRoomFor(long length) {
    return end + sizeOf(length) <= 2 * capacity + HEADER;
  }

  private static long sizeOf(long length) {
    return (2L * HEADER + length - 1) & -HEADER;
  }

  @Nullable ByteBuffer get(long hash, long table, int block, ReusableBuffer into) {
    long[] slots = index;
    if (slots == null) {
      return null;
    }
    int bucket = bucketOf(hash, slots);
    for (int i = bucket; i < bucket + BUCKET; i++) {
      long slot = (long) SLOT.getAcquire(slots, i);
      long position = (slot >>> TAG_BITS) * HEADER;
      if (((slot ^ hash) & TAG_MASK) == 0 && isIntact(position)) {
        ByteBuffer copy = read(position, table, block, into);
        if (copy != null && isAboutToGo(position)) {
          put(hash, table, block, copy);
        }
        return copy;
      }
    }
    return null;
  }

  private @Nullable ByteBuffer read(long position, long table, int block, ReusableBuffer into) {
    byte[] segment = segments[segmentOf(position)];
    int at = offsetOf(position);
    boolean matches = Bytes.getLong(segment, at) == table && Bytes.getInt(segment, at + 8) == block;
    int length = Bytes.getInt(segment, at + 12);
    if (!matches || !isIntact(position)) {
      return null;
    }
    ByteBuffer copy = into.take(length);
    for (int done = 0; done < length; ) {
      long from = position + HEADER + done;
      int count = Math.min(length - done, segmentSize - offsetOf(from));
      System.arraycopy(segments[segmentOf(from)], offsetOf(from), Bytes.arrayOf(copy), done, count);
      done += count;
    }
    return isIntact(position) ? copy : null;
  }

  /** Returns whether a record is in the oldest quarter of a ring that is full, or nearly. */
  private boolean isAboutToGo(long position) {
    return end - position > capacity - capacity / 4 && !hasRoomFor(capacity / 16);
  }

  private boolean isIntact(long position) {
    VarHandle.acquireFence();
    return end - position <= capacity;
  }

  void put(long hash, long table, int block, ByteBuffer bytes) {
    if (sizeOf(bytes.limit()) <= capacity && writing.compareAndSet(false, true)) {
      try {
        index(hash, append(table, block, Bytes.arrayOf(bytes), bytes.limit()));
      } finally {
        writing.set(false);
      }
    }
  }

  private long append(long table, int block, byte[] bytes, int length) {
    long position = end;
    end = position + sizeOf(length);
    VarHandle.storeStoreFence();
    byte[] first = writable(position);
    Bytes.setLong(first, offsetOf(position), table);
    Bytes.setInt(first, offsetOf(position) + 8, block);
    Bytes.setInt(first, offsetOf(position) + 12, length);
    for (int done = 0; done < length; ) {
      long to = position + HEADER + done;
      int count = Math.min(length - done, segmentSize - offsetOf(to));
      System.arraycopy(bytes, done, writable(to), offsetOf(to), count);
      done += count;
    }
    return position;
  }

  private byte[] writable(long position) {
    int number = segmentOf(position);
    if (segments[number] == null) {
      segments[number] = new byte[segmentSize];
    }
    return segments[number];
  }

  /** Replaces the slot with the same tag, or else the oldest of the bucket. */
  private void index(long hash, long position) {
    long[] slots = index;
    if (slots == null) {
      slots = new long[BUCKET * (int) (capacity / BYTES_PER_BUCKET + 1)];
      index = slots;
    }
    int bucket = bucketOf(hash, slots);
    int victim = bucket;
    for (int i = bucket; i < bucket + BUCKET; i++) {
      if (((slots[i] ^ hash) & TAG_MASK) == 0) {
        victim = i;
        break;
      }
      victim = Long.compareUnsigned(slots[i], slots[victim]) < 0 ? i : victim;
    }
    SLOT.setRelease(slots, victim, ((position / HEADER) << TAG_BITS) | (hash & TAG_MASK));
  }

  private static int bucketOf(long hash, long[] slots) {
    return BUCKET * (int) (((hash >>> 32) * (slots.length / BUCKET)) >>> 32);
  }

  private int segmentOf(long position) {
    return (int) (position / segmentSize % segments.length);
  }

  private int offsetOf(long position) {
    return (int) position & (segmentSize - 1);
  }
}
