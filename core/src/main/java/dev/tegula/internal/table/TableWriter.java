package dev.tegula.internal.table;

import dev.tegula.internal.bytes.KeyHash;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.Kind;
import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.FileOutput;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.WritableFile;
import java.util.Arrays;
import java.util.function.LongConsumer;

/** Writes one run at the end of a file. Entries must come in key order, newest version first. */
public final class TableWriter implements AutoCloseable {
  /** Where the run goes, and whether to pad it so that another can follow. */
  record Start(long file, long offset, boolean padded) {}

  /** Bounds the heap that the filter's hashes take while a table is being written. */
  private static final int MAX_KEYS = 1 << 20;

  /** Covers the footer, and the fixed parts of a block, an index and a filter. */
  private static final int SLACK = 256;

  private final long id;
  private final Start start;
  private final WritableFile file;
  private final FilterKind filter;
  private final int filterBits;
  private final FileOutput out;
  private final BlockWriter block;
  private final IndexWriter index = new IndexWriter();
  private final Entry previous = new Entry();
  private byte[] firstKey = {};
  private long[] hashes = new long[256];
  private int keys;
  private long room;
  private long entries;
  private long tombstones;
  private long oldestSequence = Long.MAX_VALUE;
  private long newestSequence;

  TableWriter(
      long id,
      Start start,
      WritableFile file,
      FilterKind filter,
      int filterBits,
      LongConsumer written) {
    this.id = id;
    this.start = start;
    this.file = file;
    this.filter = filter;
    this.filterBits = filterBits;
    this.out = new FileOutput(file, written);
    this.block = new BlockWriter(out);
  }

  /** Adds an entry, which is either of a new key or an older version of the last one. */
  public void add(Entry entry, boolean newKey) {
    if (entries == 0) {
      room = file.room();
      firstKey = entry.copyKey();
      index.addFirst(entry);
    }
    if (!newKey) {
      block.markOlderFollows();
    }
    if (!block.hasRoomFor(entry)) {
      block.finish();
      index.add(out.position(), previous, entry);
    }
    block.add(entry, !newKey);
    if (newKey) {
      addKey(entry);
    }
    entries++;
    tombstones += entry.kind == Kind.DELETE ? 1 : 0;
    oldestSequence = Math.min(oldestSequence, entry.sequence);
    newestSequence = Math.max(newestSequence, entry.sequence);
  }

  private void addKey(Entry entry) {
    if (keys == hashes.length) {
      hashes = Arrays.copyOf(hashes, 2 * keys);
    }
    hashes[keys++] = KeyHash.of(entry.key, 0, entry.keyLength);
    previous.setKey(entry);
  }

  /** Returns whether the run should end before the key of this entry. */
  public boolean isFull(long targetBytes, Entry next) {
    return out.position() >= targetBytes
        || keys >= MAX_KEYS
        || (room != Long.MAX_VALUE && sizeWith(next) > room);
  }

  /** Returns a little more than the table would take if it ended after one more entry. */
  private long sizeWith(Entry next) {
    return out.position()
        + block.pendingBytes()
        + 2L * next.keyLength
        + next.valueLength
        + index.bytes()
        + (long) keys * filterBits / Byte.SIZE
        + SLACK;
  }

  /** Completes and syncs the table, which must have an entry. */
  public Run finish() {
    block.finish();
    byte[] lastKey = previous.copyKey();
    long dataLength = out.position();
    index.writeTo(out.buffer(), Table.sharedPrefix(firstKey, lastKey), dataLength);
    int indexLength = (int) (out.position() - dataLength);
    filter.write(hashes, keys, filterBits, out.buffer());
    out.endSection();
    new Footer(id, dataLength, indexLength, index.blocks(), filter).writeTo(out);
    long bytes = out.position();
    int gap = start.padded ? TableFiles.gapAfter(bytes) : 0;
    out.buffer().put(new byte[gap], 0, gap);
    out.drain();
    file.flush();
    file.sync();
    Span span = new Span(Key.of(firstKey), Key.of(lastKey));
    return new Run(
        id,
        start.file,
        start.offset,
        bytes,
        span,
        keys,
        entries,
        tombstones,
        oldestSequence,
        newestSequence);
  }

  @Override
  public void close() {
    file.close();
  }
}
