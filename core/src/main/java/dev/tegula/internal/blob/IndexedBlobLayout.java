package dev.tegula.internal.blob;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Storage;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A file of blobs that were copied, with an index from sequence number to offset.
 *
 * <pre>
 * file: (key | value)... | slots | checksum u32 | identity u64 | count u32 | checksum u32 | format header
 * slot: sequence u64 | location u64 | key length u32 | checksum of the key u32
 * </pre>
 */
record IndexedBlobLayout(FileContent content, ByteBuffer slots) implements BlobFileLayout {
  static final int SLOT = 24;
  static final int FOOTER_FIELDS = 12;

  /** All that follows the slots. */
  static final int TAIL = Integer.BYTES + FOOTER_FIELDS + Integer.BYTES + FormatHeader.SIZE;

  static BlobFileLayout open(
      Storage storage, FileNames names, BlobFileMetadata metadata, boolean mapped) {
    FileLocation origin = FileLocation.of(storage, metadata.fileName(names));
    long length = Math.max(metadata.bytes(), TAIL);
    FileContent content = FileContent.of(storage.open(origin.name()), length, mapped, origin);
    try {
      byte[] footer = new byte[TAIL - Integer.BYTES];
      long footerAt = length - footer.length;
      content.read(footerAt, footer);
      long slotBytes = (long) Bytes.getInt(footer, Long.BYTES) * SLOT;
      if (!FormatHeader.VALUES.isAt(footer, footer.length - FormatHeader.SIZE, origin)
          || Bytes.getInt(footer, FOOTER_FIELDS) != Checksum.of(footer, 0, FOOTER_FIELDS)
          || Bytes.getLong(footer, 0) != names.identityOf(metadata.number())
          || slotBytes < 0
          || slotBytes > Math.min(length, Integer.MAX_VALUE) - TAIL) {
        throw origin.damaged(footerAt, "the footer fails its checksum, or belongs to another file");
      }
      return new IndexedBlobLayout(
          content, content.resident(length - TAIL - slotBytes, (int) slotBytes));
    } catch (RuntimeException | Error e) {
      content.close();
      throw e;
    }
  }

  @Override
  public long locate(BlobHandle handle) {
    long sequence = handle.number();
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
    return BlobLocation.NONE;
  }

  @Override
  public void forEach(BlobFile.Visitor visitor) {
    // A value's length is not stored. It ends where the next key in the file starts.
    long[] starts = new long[slots.limit() / SLOT + 1];
    long end = content.file().size() - TAIL - slots.limit();
    Arrays.setAll(
        starts,
        i -> i * SLOT < slots.limit() ? BlobLocation.offset(slots.getLong(i * SLOT + 8)) : end);
    Arrays.sort(starts);
    for (int at = 0; at < slots.limit(); at += SLOT) {
      long sequence = slots.getLong(at);
      long location = slots.getLong(at + 8);
      long offset = BlobLocation.offset(location);
      int length = slots.getInt(at + 16);
      int checksum = slots.getInt(at + 20);
      content.requireIntact();
      if (length < 0 || length > Batch.MAX_KEY || offset > end - length) {
        throw content.origin().damaged(offset, "an index slot points outside the file");
      }
      byte[] key = new byte[length];
      content.read(offset, key);
      // A damaged key would not be found in the tree, and its value would pass for dead.
      if (Checksum.of(key, 0, length) != checksum) {
        throw content.origin().damaged(offset, "a key fails its checksum");
      }
      int next = Arrays.binarySearch(starts, Math.min(end, offset + Math.max(1, length)));
      long valueLength = starts[next < 0 ? -next - 1 : next] - offset - length;
      visitor.visit(
          new BlobRecord(sequence, location, length, (int) Math.min(valueLength, Batch.MAX_VALUE)),
          key);
    }
  }
}
