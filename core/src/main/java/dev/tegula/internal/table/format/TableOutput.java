package dev.tegula.internal.table.format;

import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.WritableFile;
import java.util.function.LongConsumer;

/** The output of one table in any format, and the statistics that become its {@link Run}. */
public final class TableOutput implements AutoCloseable {
  /** An appended table starts on a new page, so that a torn write cannot harm the one before. */
  public static final int PAGE = 4 << 10;

  /**
   * Where a table starts.
   *
   * @param growing whether to pad it so that another can follow
   * @param swept the sequence number up to which range tombstones have been applied to it
   * @param filtered see {@link RunNotes#filtered}
   */
  public record Start(
      long id,
      long file,
      long writer,
      KeyspaceLabel keyspace,
      long offset,
      boolean growing,
      long swept,
      long filtered) {}

  public final FileOutput out;
  public final KeyOrder order;

  /** The last key that was counted. */
  public final Entry last = new Entry();

  private final Start start;
  private final WritableFile file;
  private final LargeValues.Writer largeValues = new LargeValues.Writer();
  private byte[] firstKey = {};
  private long rawBytes;
  private long room = Long.MAX_VALUE;
  private int keys;
  private long entries;
  private long tombstones;
  private long operands;
  private boolean afterOperand;
  private long oldestSequence = Long.MAX_VALUE;
  private long newestSequence;
  private long firstExpiry = EntryKind.NEVER;
  private int largestInline = -1;
  private int smallestSeparated = Integer.MAX_VALUE;

  public TableOutput(Start start, KeyOrder order, WritableFile file, LongConsumer written) {
    this.order = order;
    this.start = start;
    this.file = file;
    this.out = new FileOutput(file, written);
  }

  /** Returns the distance from a size to the start of the next page. */
  public static int gapAfter(long size) {
    return Math.floorMod(-size, PAGE);
  }

  public void count(Entry entry, boolean newKey) {
    if (entries++ == 0) {
      room = file.room();
      firstKey = entry.copyKey();
    }
    if (newKey) {
      keys++;
      last.setKey(entry);
    }
    if (newKey || afterOperand) {
      largeValues.add(entry, order);
    }
    afterOperand = entry.kind.isOperand();
    rawBytes += entry.keyLength + entry.valueLength;
    if (entry.kind.isInline()) {
      largestInline = Math.max(largestInline, entry.valueSize());
    } else if (entry.kind.isBlob()) {
      smallestSeparated = Math.min(smallestSeparated, entry.handle().length());
    } else if (afterOperand) {
      operands++;
    } else {
      tombstones++;
    }
    firstExpiry = Math.min(firstExpiry, entry.expiry());
    oldestSequence = Math.min(oldestSequence, entry.sequence);
    newestSequence = Math.max(newestSequence, entry.sequence);
  }

  public int keys() {
    return keys;
  }

  public byte[] firstKey() {
    return firstKey;
  }

  /** Returns the most bytes that the body can take and the table stay contiguous on storage. */
  public long room() {
    return room == Long.MAX_VALUE
        ? room
        : room - largeValues.bytes() - TableProperties.MAX_SIZE - start.keyspace.size();
  }

  /** Writes zeroes, which no checksum covers, up to the next page. */
  public void align() {
    out.buffer().putZeroes(gapAfter(out.position()));
    out.skipSection();
  }

  /** Writes all that follows the body, syncs the table, and returns its metadata. */
  public Run finish(FormatHeader formatHeader, Compression compression) {
    TableProperties.write(out, start.writer, start.keyspace, largeValues, rawBytes);
    long bytes = out.position() + TableTrailer.SIZE;
    new TableTrailer(
            order.seed(), start.id, bytes, order.isHashed(), formatHeader, FormatHeader.VERSION)
        .writeTo(out);
    if (start.growing) {
      align();
    }
    out.drain();
    file.flush();
    file.sync();
    Span span = new Span(Key.of(firstKey), Key.of(last.copyKey()));
    RunNotes notes =
        new RunNotes(
            0,
            start.growing,
            start.swept,
            firstExpiry,
            largestInline,
            smallestSeparated,
            compression.code(),
            operands,
            start.filtered,
            0);
    return new Run(
        start.id,
        start.file,
        start.offset,
        bytes,
        span,
        keys,
        entries,
        tombstones,
        oldestSequence,
        newestSequence,
        notes);
  }

  @Override
  public void close() {
    file.close();
  }
}
