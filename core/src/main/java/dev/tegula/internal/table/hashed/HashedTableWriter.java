package dev.tegula.internal.table.hashed;

import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Run;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Writes a hashed table. Large items stream straight to its overflow area, and the rest wait on the
 * heap until it is known how many buckets they fill.
 */
public final class HashedTableWriter implements TableWriter {
  /** Larger items balance badly, and are too few for their index to matter. */
  private static final int MAX_ITEM = 512;

  private static final double FILL = 0.95;

  /**
   * Readers keep the migrations of one bucket in this many in memory, choosing the most overloaded.
   */
  private static final int CACHE_EVERY = 5;

  /** A table ends early rather than use more heap. This also keeps bucket numbers to 16 bits. */
  private static final long MAX_HEAP = Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 12);

  /** Covers the padding before the buckets, the last bucket, the footer and the trailer. */
  private static final int SLACK = 2 * Bucket.SIZE + 256;

  private record Spill(int item, long offset, int length) {}

  private final TableOutput output;
  private final FileOutput out;
  private final KeyOrder order;
  private final int filterBits;
  private final PendingEntries items = new PendingEntries();
  private final List<Spill> spills = new ArrayList<>();

  public HashedTableWriter(TableOutput output, int filterBits) {
    this.output = output;
    this.out = output.out;
    this.order = output.order;
    this.filterBits = filterBits;
  }

  @Override
  public void add(Entry entry, boolean newKey) {
    output.count(entry, newKey);
    // A table cannot end between versions of one key, so past the heap limit they spill too.
    if ((long) entry.keyLength + entry.valueLength <= MAX_ITEM
        && items.heap() < MAX_HEAP + Bucket.SIZE) {
      items.keep(entry, order.hash(entry));
    } else {
      long start = out.position();
      BucketEntry.writeKey(entry, out.buffer());
      out.put(entry.values, entry.valueOffset, entry.valueLength);
      endSpill(items.note(entry, order.hash(entry)), start);
    }
  }

  private void endSpill(int item, long start) {
    out.endSection();
    spills.add(new Spill(item, start, (int) (out.position() - start)));
  }

  @Override
  public boolean isFull(long targetBytes, Entry next) {
    long size = out.position() + items.load() + items.load() / 16;
    long metadata =
        (long) spills.size() * OverflowArea.SLOT + (long) output.keys() * filterBits / Byte.SIZE;
    // Ending before one bucket is full would only add padding.
    return size >= Bucket.CAPACITY / 2
        && (size >= targetBytes
            || items.heap() >= MAX_HEAP
            || size + metadata + next.keyLength + next.valueLength + SLACK > output.room());
  }

  @Override
  public Run finish() {
    int count = (int) Math.ceil(items.load() / (FILL * Bucket.CAPACITY));
    HashPartitioner buckets =
        new HashPartitioner(items.place(0), items.place(items.count() - 1), count);
    BucketBalancer balancer = new BucketBalancer(items, buckets);
    if (count > 0) {
      output.align();
    }
    long bucketsAt = out.position();
    for (int bucket = 0; bucket < count; bucket++) {
      writeBucket(bucket, balancer);
    }
    spillUnplaced(balancer);

    long filtersAt = out.position();
    BloomLayout bloomLayout = BloomLayout.sizedFor(buckets, output.keys(), filterBits);
    out.put(ByteBuffer.wrap(bloomLayout.build(items)), 0, bloomLayout.bytes());
    out.endSection();

    List<Integer> cached = balancer.busiest(count / CACHE_EVERY + 1);
    writeIndex(cached, balancer);
    new HashedFooter(bucketsAt, filtersAt, count, spills.size(), cached.size(), bloomLayout)
        .writeTo(out);
    return output.finish(FormatHeader.HASHED, Compression.NONE);
  }

  private void writeBucket(int bucket, BucketBalancer balancer) {
    int[] members = balancer.members(bucket);
    Encoder page = out.buffer();
    page.putShort(members.length);
    page.putShort(balancer.destination(bucket));
    page.putInt(balancer.mark(bucket));
    for (int item : members) {
      page.putByte((int) items.hash(item));
    }
    int end = Bucket.HEADER + members.length * Bucket.SLOT;
    for (int item : members) {
      end += items.size(item);
      page.putShort(end | (balancer.hasMoved(item) ? Bucket.GUEST : 0));
    }
    for (int item : members) {
      items.copy(item, page);
    }
    page.putZeroes(Bucket.SIZE - Integer.BYTES - end);
    out.endSection();
  }

  private void spillUnplaced(BucketBalancer balancer) {
    for (int item = 0; item < items.count(); item++) {
      if (items.size(item) > 0 && balancer.bucketOf(item) == BucketBalancer.NOWHERE) {
        long start = out.position();
        items.copy(item, out.buffer());
        endSpill(item, start);
      }
    }
  }

  private void writeIndex(List<Integer> cached, BucketBalancer balancer) {
    Encoder index = out.buffer();
    spills.sort(Comparator.comparingInt(Spill::item));
    for (Spill spill : spills) {
      index.putLong(items.place(spill.item));
      index.putLong(spill.offset);
      index.putInt(spill.length);
      out.drainIfFull();
    }
    for (int bucket : cached) {
      index.putShort(bucket);
      index.putShort(balancer.destination(bucket));
      index.putInt(balancer.mark(bucket));
    }
    out.endSection();
  }
}
