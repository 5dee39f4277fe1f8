package dev.tegula.internal.table.format;

import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The keys of a table whose newest value is large or is a blob. A flush looks its keys up here, to
 * learn with no I/O which of them may leave many bytes dead.
 *
 * <pre>
 * slot: top 24 bits of the key's hash, size class in the low 8 bits, i32
 * </pre>
 *
 * <p>Slots ascend. Class c stands for at least 2^(c/8) bytes on storage, and class 255 for a blob.
 */
public record LargeValues(ByteBuffer slots) {
  /** The size from which an inline value is listed. */
  public static final int MIN_SIZE = 256;

  /** What {@link #sizeOf} returns for a blob. */
  public static final int BLOB = Integer.MAX_VALUE;

  private static final int FIRST_STEP = 16;
  private static final int CLASS_BITS = 8;
  private static final int BLOB_CLASS = (1 << CLASS_BITS) - 1;
  private static final double CLASSES_PER_LOG = 8 / Math.log(2);

  /** Returns about the size of a key's value, or zero if it is not listed. Hashes may collide. */
  public int sizeOf(long hash) {
    int highest = slot(hash, BLOB_CLASS);
    int count = slots.limit() / Integer.BYTES;
    // Hashes are spread evenly, so the slot is seldom more than a few cache lines from this guess.
    int guess = (int) (((highest - (long) Integer.MIN_VALUE) * count) >>> Integer.SIZE);
    int low = guess;
    int high = guess;
    for (int step = FIRST_STEP; low > 0 && slotAt(low - 1) > highest; step *= 2) {
      high = low - 1;
      low = Math.max(0, low - step);
    }
    for (int step = FIRST_STEP; high < count && slotAt(high) <= highest; step *= 2) {
      low = high + 1;
      high = Math.min(count, high + step);
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (slotAt(middle) <= highest) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    int found = low == 0 ? ~highest : slotAt(low - 1);
    if ((found | BLOB_CLASS) != highest) {
      return 0;
    }
    return found == highest ? BLOB : (int) Math.exp((found & BLOB_CLASS) / CLASSES_PER_LOG);
  }

  private int slotAt(int index) {
    return slots.getInt(index * Integer.BYTES);
  }

  private static int slot(long hash, int sizeClass) {
    return ((int) (hash >>> Integer.SIZE) & ~BLOB_CLASS) | sizeClass;
  }

  /** Gathers the slots of a table that is being written. */
  static final class Writer {
    private int[] slots = new int[16];
    private int count;

    void add(Entry entry, KeyOrder order) {
      if (entry.kind.isBlob() || (entry.kind.isInline() && entry.valueLength >= MIN_SIZE)) {
        slots = count < slots.length ? slots : Arrays.copyOf(slots, 2 * count);
        int sizeClass = entry.kind.isBlob() ? BLOB_CLASS : classOf(entry.valueLength);
        slots[count++] = slot(order.hash(entry), sizeClass);
      }
    }

    private static int classOf(double size) {
      return (int) (Math.log(size) * CLASSES_PER_LOG);
    }

    int bytes() {
      return count * Integer.BYTES;
    }

    /**
     * Writes the slots, with their sizes divided by the table's compression ratio, which is at
     * least 1.
     */
    void writeTo(FileOutput out, double compressionRatio) {
      int saved = classOf(compressionRatio);
      Arrays.sort(slots, 0, count);
      for (int i = 0; i < count; i++) {
        int sizeClass = slots[i] & BLOB_CLASS;
        out.buffer().putInt(slots[i] - (sizeClass == BLOB_CLASS ? 0 : Math.min(saved, sizeClass)));
        out.drainIfFull();
      }
      out.endSection();
    }
  }
}
