package dev.tegula.internal.table.sorted;

import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.table.format.FilterKind;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.spi.Run;
import java.util.Arrays;

/** Writes an SSTable, holding no more of it than its index and the hashes for its filter. */
public final class SSTableWriter implements TableWriter {
  /** Bounds the heap that the filter's hashes take while a table is being written. */
  private static final int MAX_KEYS = 1 << 20;

  /** Covers the footer, and the fixed parts of a block, an index and a filter. */
  private static final int SLACK = 256;

  private final TableOutput output;
  private final FileOutput out;

  private final FilterKind filter;
  private final int filterBits;
  private final Compression compression;
  private final BlockWriter block;
  private final IndexBlockWriter index = new IndexBlockWriter();
  private long[] hashes = new long[256];

  public SSTableWriter(
      TableOutput output, FilterKind filter, int filterBits, Compression compression) {
    this.output = output;
    this.out = output.out;
    this.filter = filter;
    this.filterBits = filterBits;
    this.compression = compression;
    this.block = new BlockWriter(out, compression);
  }

  @Override
  public void add(Entry entry, boolean newKey) {
    int keys = output.keys();
    if (keys == 0) {
      index.addFirst(entry);
    }
    if (newKey) {
      if (keys == hashes.length) {
        hashes = Arrays.copyOf(hashes, 2 * keys);
      }
      hashes[keys] = output.order.hash(entry);
    } else {
      block.markOlderFollows();
    }
    if (!block.hasRoomFor(entry)) {
      block.finish();
      index.add(out.position(), output.last, entry);
    }
    output.count(entry, newKey);
    block.add(entry, !newKey);
  }

  @Override
  public boolean isFull(long targetBytes, Entry next) {
    return out.position() >= targetBytes
        || output.keys() >= MAX_KEYS
        || (output.room() != Long.MAX_VALUE
            && sizeWith(next) > output.room()
            && !mayShrinkToFit(next));
  }

  /**
   * A large value may compress to fit. Ending the table before each such value would leave many
   * tiny tables.
   */
  private boolean mayShrinkToFit(Entry next) {
    return compression != Compression.NONE
        && next.valueLength > Math.max(out.position(), SLACK)
        && out.position() < output.room();
  }

  /** Returns a little more than the table would take if it ended after one more entry. */
  private long sizeWith(Entry next) {
    return out.position()
        + block.pendingBytes()
        + 2L * next.keyLength
        + next.valueLength
        + index.bytes()
        + (long) output.keys() * filterBits / Byte.SIZE
        + SLACK;
  }

  @Override
  public Run finish() {
    block.finish();
    long dataLength = out.position();
    index.writeTo(out.buffer(), output.last.copyKey(), dataLength);
    int indexLength = (int) (out.position() - dataLength);
    filter.write(hashes, output.keys(), filterBits, out.position(), out.buffer());
    out.endSection();
    new Footer(dataLength, indexLength, index.blocks(), filter).writeTo(out);
    return output.finish(FormatHeader.TABLE, compression);
  }
}
