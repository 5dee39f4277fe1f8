package dev.tegula.internal.table.hashed;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.common.collect.Range;
import com.google.common.primitives.Longs;
import dev.tegula.CorruptionException;
import dev.tegula.internal.io.BackingMemory;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.io.SectionReader;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.table.format.TableProperties;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An open hashed table. Thread-safe: its filters are loaded lazily, under the monitor. */
public final class HashedTableReader implements TableReader {
  final FileLocation origin;
  final KeyOrder order;
  final HashPartitioner buckets;

  private final FileContent content;
  private final TableProperties properties;
  private final HashedFooter footer;
  private final SectionReader pages;
  private final OverflowArea overflow;
  private final ByteBuffer migrations;
  private final boolean hasOlderVersions;
  private final long runSequence;
  private final Key lastKey;

  /** A summary has a copy of the filters, so they are not worth direct memory of their own. */
  private final boolean skipsFilters;

  private volatile @Nullable ByteBuffer filters;

  /** Reads a table whose trailer has been checked. It owns the content once this returns. */
  public HashedTableReader(
      FileContent content,
      Run run,
      TableProperties properties,
      KeyOrder order,
      PageFaultDetector pageFaults) {
    this.content = content;
    this.properties = properties;
    this.origin = content.origin();
    this.order = order;
    runSequence = run.newestSequence();
    lastKey = run.span().last();
    skipsFilters = run.summary() != 0 && content.mapping() == null;
    footer = HashedFooter.read(content, run, properties.bodyLength());
    buckets = HashPartitioner.of(run.span(), footer.buckets());
    pages = new SectionReader(content, footer.buckets(), pageFaults);
    hasOlderVersions = run.entries() > run.keys();
    ByteBuffer index = content.resident(footer.indexAt(), (int) footer.indexLength());
    int split = footer.overflow() * OverflowArea.SLOT;
    overflow = new OverflowArea(content, index, footer, runSequence);
    migrations = index.slice(split, index.limit() - split).order(LITTLE_ENDIAN);
  }

  BloomLayout bloomLayout() {
    return footer.bloomLayout();
  }

  /** Returns every filter. Reading them must be {@linkplain BackingMemory#guard guarded}. */
  ByteBuffer filters() {
    ByteBuffer loaded = filters;
    return loaded == null ? loadFilters() : loaded;
  }

  private synchronized ByteBuffer loadFilters() {
    ByteBuffer loaded = filters;
    if (loaded == null) {
      loaded = content.resident(footer.filtersAt(), bloomLayout().bytes());
      filters = loaded;
    }
    return loaded;
  }

  @Override
  public FileContent content() {
    return content;
  }

  @Override
  public TableProperties properties() {
    return properties;
  }

  @Override
  public long memory() {
    return TableReader.super.memory() + (skipsFilters ? 0 : bloomLayout().bytes());
  }

  @Override
  public boolean mayContain(GetContext lookup) {
    BloomLayout bloomLayout = bloomLayout();
    int filter = bloomLayout.partitioner().sliceOf(HashPartitioner.placeOf(lookup.key));
    return skipsFilters
        || bloomLayout.mayContain(filters(), filter * bloomLayout.size(), lookup.hash);
  }

  @Override
  public boolean search(GetContext lookup) {
    pages.loadEndIfCold(footer.indexAt());
    long place = HashPartitioner.placeOf(lookup.key);
    boolean found = overflow.search(place, lookup);
    if (buckets.count > 0 && (!found || hasOlderVersions)) {
      found |= searchBuckets(place, lookup);
    }
    return found;
  }

  private boolean searchBuckets(long place, GetContext lookup) {
    int number = buckets.sliceOf(place);
    try {
      for (int hops = 0; hops <= Bucket.MAX_HOPS; hops++) {
        int next = cachedDestination(number, place);
        if (next < 0) {
          Bucket bucket = new Bucket(pages.load(number, positionOf(number), Bucket.SIZE));
          if (!Bucket.hasLeft(place, number, bucket.mark())) {
            return bucket.search(lookup, newItem(), origin);
          }
          next = bucket.destination();
        }
        if (next == number) {
          break;
        }
        number = checked(next);
      }
      return false;
    } catch (IllegalArgumentException e) {
      throw damaged(number, e);
    }
  }

  /** Returns where a key migrated from a bucket, or -1 if the bucket itself must be read. */
  private int cachedDestination(int bucket, long place) {
    int low = 0;
    int high = footer.migrations() - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int at = middle * HashedFooter.MIGRATION;
      int source = migrations.getChar(at);
      if (source == bucket) {
        return Bucket.hasLeft(place, bucket, migrations.getInt(at + 4))
            ? migrations.getChar(at + 2)
            : -1;
      } else if (source < bucket) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -1;
  }

  BucketEntry newItem() {
    return new BucketEntry(runSequence);
  }

  @Override
  public int parts() {
    return buckets.count + footer.overflow();
  }

  @Override
  public void forEachIn(int part, Consumer<Entry> visitor) {
    BucketEntry item = newItem();
    Entry entry = new Entry();
    entry.backing = content;
    if (part >= buckets.count) {
      visitor.accept(overflow.read(part - buckets.count, item).copyTo(entry));
      return;
    }
    Bucket bucket = new Bucket(Bytes.wrap(new byte[Bucket.SIZE]));
    copy(part, bucket);
    try {
      for (int slot = 0; slot < bucket.count(); slot++) {
        bucket.read(slot, bucket.count(), item, origin);
        item.findPlace(order);
        visitor.accept(item.copyTo(entry));
      }
    } catch (IllegalArgumentException e) {
      throw damaged(part, e);
    }
  }

  int checked(int destination) {
    checkArgument(destination < buckets.count, "items migrate out of the table");
    return destination;
  }

  private long positionOf(int bucket) {
    return footer.bucketsAt() + (long) bucket * Bucket.SIZE;
  }

  void copy(int number, Bucket into) {
    pages.copy(positionOf(number), into.bytes());
  }

  CorruptionException damaged(int bucket, IllegalArgumentException cause) {
    return origin.damaged(positionOf(bucket), cause.getMessage());
  }

  @Override
  public EntryCursor cursor(Direction direction) {
    checkArgument(direction == Direction.FORWARD, "A hashed table is only read forwards.");
    return cursor(
        (part, damage) -> {
          throw damage;
        });
  }

  @Override
  public EntryCursor skippingDamage(Consumer<Range<Key>> lost) {
    return cursor((part, damage) -> lost.accept(keysOf(part)));
  }

  private EntryCursor cursor(DamageHandler onDamage) {
    EntryCursor inBuckets = new BucketCursor(this, onDamage);
    if (footer.overflow() == 0) {
      return inBuckets;
    }
    EntryCursor outside =
        overflow.cursor((slot, damage) -> onDamage.handle(buckets.count + slot, damage));
    return MergingCursor.of(List.of(inBuckets, outside), Direction.FORWARD);
  }

  @Override
  public int partOf(byte[] key) {
    throw new UnsupportedOperationException("A hashed table has no key order.");
  }

  @Override
  public long bytesOf(int fromPart, int toPart) {
    return IntStream.range(fromPart, toPart)
        .mapToLong(
            part -> part < buckets.count ? Bucket.SIZE : overflow.lengthOf(part - buckets.count))
        .sum();
  }

  @Override
  public Range<Key> keysOf(int part) {
    boolean inBucket = part < buckets.count;
    long first = inBucket ? buckets.startOf(part) : overflow.placeOf(part - buckets.count);
    long last = inBucket ? buckets.startOf(part + 1) : first;
    Key end = last == -1 ? lastKey.successor() : Key.of(Longs.toByteArray(last + 1));
    return Range.closedOpen(Key.of(Longs.toByteArray(first)), end);
  }
}
