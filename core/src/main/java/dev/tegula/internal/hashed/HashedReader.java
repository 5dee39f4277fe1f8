package dev.tegula.internal.hashed;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.CorruptionException;
import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.entry.MergingCursor;
import dev.tegula.internal.format.Backing;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.format.Sections;
import dev.tegula.internal.run.RunReader;
import dev.tegula.spi.Run;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open hashed table. Its filters are loaded when first needed, under the monitor. */
public final class HashedReader implements RunReader {
  final Origin origin;
  final KeyOrder order;
  final Slicing buckets;

  private final Content content;
  private final Trailer trailer;
  private final Sections pages;
  private final Overflow overflow;
  private final ByteBuffer migrations;
  private final boolean hasOlderVersions;
  private final long runSequence;
  private volatile @Nullable ByteBuffer filters;

  /** Reads a table whose label has been checked. It owns the content once this returns. */
  public HashedReader(Content content, Origin origin, Run run, KeyOrder order, Paging paging) {
    this.content = content;
    this.origin = origin;
    this.order = order;
    runSequence = run.newestSequence();
    trailer = Trailer.read(content, run, origin);
    buckets = Slicing.of(run.span(), trailer.buckets());
    pages = new Sections(content, origin, trailer.buckets(), paging);
    hasOlderVersions = run.entries() > run.keys();
    ByteBuffer index = content.resident(trailer.indexAt(), (int) trailer.indexLength());
    int split = trailer.overflow() * Overflow.SLOT;
    overflow = new Overflow(content, origin, index, trailer, runSequence);
    migrations = index.slice(split, index.limit() - split).order(LITTLE_ENDIAN);
  }

  Blooms blooms() {
    return trailer.blooms();
  }

  /** Returns every filter. Reading them must be {@linkplain Backing#guard guarded}. */
  ByteBuffer filters() {
    ByteBuffer loaded = filters;
    return loaded == null ? loadFilters() : loaded;
  }

  private synchronized ByteBuffer loadFilters() {
    ByteBuffer loaded = filters;
    if (loaded == null) {
      loaded = content.resident(trailer.filtersAt(), blooms().bytes());
      filters = loaded;
    }
    return loaded;
  }

  @Override
  public Backing backing() {
    return content;
  }

  @Override
  public boolean mayContain(Lookup lookup) {
    Blooms blooms = blooms();
    int filter = blooms.slicing().sliceOf(Slicing.placeOf(lookup.key));
    return blooms.mayContain(filters(), filter * blooms.size(), lookup.hash);
  }

  @Override
  public boolean search(Lookup lookup) {
    long place = Slicing.placeOf(lookup.key);
    boolean found = overflow.search(place, lookup);
    if (buckets.count > 0 && (!found || hasOlderVersions)) {
      found |= searchBuckets(place, lookup);
    }
    return found;
  }

  private boolean searchBuckets(long place, Lookup lookup) {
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

  /** Returns where a key went from a bucket, or -1 if it stayed or only the bucket can tell. */
  private int cachedDestination(int bucket, long place) {
    int low = 0;
    int high = trailer.migrations() - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int at = middle * Trailer.MIGRATION;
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

  Item newItem() {
    return new Item(runSequence);
  }

  @Override
  public int parts() {
    return buckets.count + trailer.overflow();
  }

  @Override
  public void forEachIn(int part, Consumer<Entry> visitor) {
    Item item = newItem();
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
    return trailer.bucketsAt() + (long) bucket * Bucket.SIZE;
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
    EntryCursor inBuckets = new BucketCursor(this);
    return overflow.isEmpty()
        ? inBuckets
        : MergingCursor.of(List.of(inBuckets, overflow.cursor()), direction);
  }

  @Override
  public void close() {
    content.close();
  }
}
