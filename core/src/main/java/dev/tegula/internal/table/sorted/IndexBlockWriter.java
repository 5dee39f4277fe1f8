package dev.tegula.internal.table.sorted;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Gathers separators, and writes an {@link IndexBlock} once the table's prefix is known. */
final class IndexBlockWriter {
  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  private record Start(long offset, byte[] separator) {}

  private final List<Start> starts = new ArrayList<>();
  private long bytes;

  /** Adds the first block. No search ever compares with its separator. */
  void addFirst(Entry first) {
    starts.add(new Start(0, first.copyKey()));
    bytes += IndexBlock.BYTES_PER_BLOCK + first.keyLength;
  }

  /** Adds a block, under the shortest separator that sets its first key apart from the last one. */
  void add(long offset, Entry previous, Entry first) {
    int shared =
        Bytes.sharedPrefix(previous.key, 0, previous.keyLength, first.key, 0, first.keyLength);
    // Where one key's versions cross blocks, its successor sends a search to the newest of them.
    byte[] separator =
        shared == first.keyLength
            ? Bytes.successor(first.copyKey())
            : Arrays.copyOf(first.key, shared + 1);
    starts.add(new Start(offset, separator));
    bytes += IndexBlock.BYTES_PER_BLOCK + separator.length;
  }

  /** Returns the size so far, before the shared prefix is left out. */
  long bytes() {
    return bytes;
  }

  int blocks() {
    return starts.size();
  }

  void writeTo(Encoder out, byte[] lastKey, long dataEnd) {
    int prefixLength = IndexBlock.prefixOf(starts.get(0).separator, lastKey);
    writeHeads(0, lastKey, out);
    for (Start start : starts) {
      out.putLong(start.offset);
    }
    out.putLong(dataEnd);
    int bound = 0;
    out.putInt(bound);
    for (Start start : starts) {
      bound += start.separator.length - prefixLength;
      out.putInt(bound);
    }
    for (Start start : starts) {
      out.put(start.separator, prefixLength, start.separator.length - prefixLength);
    }
    for (int level = 1; level < IndexBlock.levelsFor(blocks()); level++) {
      writeHeads(level, lastKey, out);
    }
  }

  private void writeHeads(int level, byte[] lastKey, Encoder out) {
    int shift = IndexBlock.NODE_BITS * level;
    int count = IndexBlock.headsIn(level, blocks());
    boolean isRoot = count <= IndexBlock.NODE;
    int prefix = 0;
    for (int i = 0; i < count; i++) {
      byte[] separator = starts.get(i << shift).separator;
      if (i % IndexBlock.NODE == 0) {
        int next = i + IndexBlock.NODE;
        prefix =
            IndexBlock.prefixOf(
                separator, next < count ? starts.get(next << shift).separator : lastKey);
        prefix = isRoot ? prefix : Math.min(prefix, IndexBlock.MAX_PREFIX);
      }
      out.putLong(
          i % IndexBlock.NODE == 0 && !isRoot
              ? prefix
              : Bytes.head(separator, prefix, separator.length));
    }
  }
}
