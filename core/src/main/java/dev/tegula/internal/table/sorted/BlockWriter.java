package dev.tegula.internal.table.sorted;

import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;

/**
 * Writes {@link Block}s. Values stream straight out unless they are to be compressed, and keys wait
 * until their prefix is known.
 */
final class BlockWriter {
  /** No entry starts past this size, which keeps every offset within sixteen bits. */
  private static final int TARGET = 4 << 10;

  private static final int MAX_ENTRIES = TARGET / Block.SLOT + 1;

  private final FileOutput out;
  private final Compression compression;
  private final Encoder held = new Encoder();
  private final Encoder keys = new Encoder();
  private final int[] keyStarts = new int[MAX_ENTRIES + 1];
  private final int[] valueStarts = new int[MAX_ENTRIES];
  private final int[] flags = new int[MAX_ENTRIES];
  private final long[] sequences = new long[MAX_ENTRIES];
  private final long[] slots = new long[MAX_ENTRIES];
  private int count;
  private int valueBytes;

  /** Whether the block is being gathered in {@code held}, to be compressed. */
  private boolean holding;

  BlockWriter(FileOutput out, Compression compression) {
    this.out = out;
    this.compression = compression;
  }

  /** Returns the most bytes that {@link #finish} will write, not counting the block trailer. */
  int pendingBytes() {
    return held.size() + keys.size() + count * (Block.SLOT + 1 + Long.BYTES);
  }

  /** A large value starts a new block, so that reading smaller entries does not checksum it. */
  boolean hasRoomFor(Entry entry) {
    return count == 0
        || (valueBytes + keys.size() + count * Block.SLOT < TARGET && entry.valueLength < TARGET);
  }

  void add(Entry entry, boolean hasNewer) {
    if (count == 0) {
      holding = compression != Compression.NONE && entry.valueLength <= CompressedBlock.MAX_VALUE;
    }
    flags[count] = entry.kind.code() | (hasNewer ? Block.HAS_NEWER : 0);
    sequences[count] = entry.sequence;
    valueStarts[count] = valueBytes;
    keys.put(entry.key, 0, entry.keyLength);
    keyStarts[++count] = keys.size();
    valueBytes += entry.valueLength;
    if (holding) {
      held.put(entry.values, entry.valueOffset, entry.valueLength);
    } else {
      out.put(entry.values, entry.valueOffset, entry.valueLength);
    }
  }

  /** Notes that an older version of the last key comes next, in this block or the following one. */
  void markOlderFollows() {
    flags[count - 1] |= Block.HAS_OLDER;
  }

  void finish() {
    byte[] staged = keys.array();
    int prefix =
        Bytes.sharedPrefix(staged, 0, keyStarts[1], staged, keyStarts[count - 1], keyStarts[count]);
    Encoder block = holding ? held : out.buffer();
    block.put(staged, 0, prefix);
    int keysAt = block.size();
    for (int i = 0; i < count; i++) {
      int suffix = keyStarts[i] + prefix;
      long head = Bytes.head(staged, suffix, keyStarts[i + 1]) >>> 32;
      slots[i] = head | (long) (block.size() - keysAt) << 32 | (long) valueStarts[i] << 48;
      block.putByte(flags[i]);
      block.putVarint(sequences[i]);
      block.put(staged, suffix, keyStarts[i + 1] - suffix);
    }
    for (int i = 0; i < count; i++) {
      block.putLong(slots[i]);
    }
    block.putInt(valueBytes);
    block.putInt(prefix);
    block.putShort(count);
    if (holding) {
      CompressedBlock.write(held, compression, out.buffer());
      held.clear();
    } else {
      block.putByte(Block.UNCOMPRESSED);
    }
    out.endSection();
    keys.clear();
    count = 0;
    valueBytes = 0;
  }
}
