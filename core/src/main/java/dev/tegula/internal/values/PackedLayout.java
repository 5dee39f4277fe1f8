package dev.tegula.internal.values;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.spi.Storage;
import java.nio.ByteBuffer;

/**
 * A file of values that were copied, with an index that finds each by the number of its address.
 *
 * <pre>
 * file: (key | value)... | slots | checksum u32 | id u64 | count u32 | checksum u32 | stamp
 * slot: sequence u64 | offset u64 | key length u32 | checksum of the key u32
 * </pre>
 */
record PackedLayout(Content content, Origin origin, ByteBuffer slots) implements Layout {
  static final int SLOT = 24;
  static final int FOOTER_FIELDS = 12;

  /** All that follows the slots. */
  static final int TAIL = Integer.BYTES + FOOTER_FIELDS + Integer.BYTES + Stamp.SIZE;

  static Layout open(Storage storage, ValueRun run, boolean mapped) {
    Origin origin = Origin.of(storage, run.fileName());
    long length = Math.max(run.bytes(), TAIL);
    Content content = Content.of(storage.open(origin.name()), length, mapped, origin);
    try {
      byte[] footer = new byte[TAIL - Integer.BYTES];
      long footerAt = length - footer.length;
      content.read(footerAt, footer);
      long slotBytes = (long) Bytes.getInt(footer, Long.BYTES) * SLOT;
      if (!Stamp.VALUES.isAt(footer, footer.length - Stamp.SIZE, origin)
          || Bytes.getInt(footer, FOOTER_FIELDS) != Checksum.of(footer, 0, FOOTER_FIELDS)
          || Bytes.getLong(footer, 0) != run.number()
          || slotBytes < 0
          || slotBytes > Math.min(length, Integer.MAX_VALUE) - TAIL) {
        throw origin.damaged(footerAt, "the footer fails its checksum, or is another file's");
      }
      return new PackedLayout(
          content, origin, content.resident(length - TAIL - slotBytes, (int) slotBytes));
    } catch (RuntimeException | Error e) {
      content.close();
      throw e;
    }
  }

  @Override
  public long locate(Address address) {
    long sequence = address.number();
    int low = 0;
    int high = slots.limit() / SLOT - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      long found = slots.getLong(middle * SLOT);
      if (found == sequence) {
        return slots.getLong(middle * SLOT + 8);
      } else if (found < sequence) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -1;
  }

  @Override
  public void forEachKey(ValueFile.KeyVisitor visitor) {
    for (int at = 0; at < slots.limit(); at += SLOT) {
      long sequence = slots.getLong(at);
      long offset = slots.getLong(at + 8);
      int length = slots.getInt(at + 16);
      int checksum = slots.getInt(at + 20);
      content.requireIntact();
      if (length < 0
          || length > Batch.MAX_KEY
          || offset < 0
          || offset > content.file().size() - TAIL - length) {
        throw origin.damaged(offset, "a slot leads outside the file");
      }
      byte[] key = new byte[length];
      content.read(offset, key);
      // A damaged key would not be found in the tree, and its value would pass for dead.
      if (Checksum.of(key, 0, length) != checksum) {
        throw origin.damaged(offset, "a key fails its checksum");
      }
      visitor.visit(sequence, key);
    }
  }

  @Override
  public void close() {
    content.close();
  }
}
