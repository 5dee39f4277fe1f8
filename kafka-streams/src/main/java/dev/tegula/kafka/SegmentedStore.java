package dev.tegula.kafka;

import com.google.common.collect.ImmutableSortedSet;
import dev.tegula.Cursor;
import dev.tegula.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a window or session store, grouped into time segments so that expiry is one range
 * delete. An entry is hidden once it is too old, and a segment is deleted once all its entries are.
 * Stream time is the latest timestamp written since opening, so a restart recovers from a bad
 * timestamp in the far future.
 *
 * <p>Only the thread that writes the {@link BackingStore} may write. Any thread may read.
 */
final class SegmentedStore {
  /**
   * A query for a range of keys and a range of times, both inclusive. A null key means unbounded.
   */
  record Search(@Nullable Bytes first, @Nullable Bytes last, long from, long to, boolean forward) {}

  /** Converts an entry key to a result's key, or returns null to skip the entry. */
  interface KeyDecoder<K> {
    @Nullable K decode(byte[] entry);
  }

  private static final byte[] NO_KEY = {};

  final BackingStore backing;
  private final StoreSchema schema;
  private final long retention;
  private final long maxReadableAge;
  private volatile long streamTime;

  /** The segments that have entries. There are few, so the set is copied on each change. */
  private volatile ImmutableSortedSet<Long> present;

  /**
   * Finds the existing segments. {@code retention} decides when entries are deleted, and {@code
   * maxReadableAge} when they are hidden.
   */
  SegmentedStore(BackingStore backing, Retention retention, long maxReadableAge) {
    this.backing = backing;
    this.schema = backing.schema;
    this.retention = retention.millis();
    this.maxReadableAge = maxReadableAge;
    this.present = backing.use(this::findSegments);
  }

  private ImmutableSortedSet<Long> findSegments(Store store) {
    ImmutableSortedSet.Builder<Long> found = ImmutableSortedSet.naturalOrder();
    try (Cursor rows = store.scan(schema.rows())) {
      while (rows.next()) {
        long segment = schema.segment(schema.time(schema.entryOfRow(rows.key())));
        found.add(segment);
        rows.seek(schema.row(segment + 1, NO_KEY));
      }
    }
    return found.build();
  }

  /** Sets an entry, or deletes it if the value is null, unless its segment has expired. */
  void put(byte[] entry, byte @Nullable [] value) {
    observe(entry);
    dropExpired(backing::dropBefore);
    if (admit(entry)) {
      backing.put(entry, value);
    } else {
      KafkaReports.countDropped(backing.context);
    }
  }

  /**
   * Deletes an entry. Unlike {@link #put}, it drops no expired segment, since Streams may be about
   * to emit the sessions in it.
   */
  void remove(byte[] entry) {
    observe(entry);
    backing.put(entry, null);
  }

  void restore(Collection<KeyValue<byte[], byte[]>> records) {
    records.forEach(record -> observe(record.key));
    dropExpired(backing::deleteBefore);
    backing.restore(
        rows ->
            records.stream()
                .filter(record -> admit(record.key))
                .forEachOrdered(record -> schema.add(rows, record.key, record.value)));
  }

  private void observe(byte[] entry) {
    long time = schema.time(entry);
    if (time > streamTime) {
      streamTime = time;
    }
  }

  private long firstLive() {
    return schema.segment(streamTime - retention);
  }

  private void dropExpired(LongConsumer dropBefore) {
    if (!present.isEmpty() && present.first() < firstLive()) {
      dropBefore.accept(firstLive());
      present = present.tailSet(firstLive());
    }
  }

  private boolean admit(byte[] entry) {
    long segment = schema.segment(schema.time(entry));
    boolean live = segment >= firstLive();
    if (live && !present.contains(segment)) {
      present = ImmutableSortedSet.<Long>naturalOrder().addAll(present).add(segment).build();
    }
    return live;
  }

  byte @Nullable [] get(byte[] entry, IsolationLevel isolation) {
    return schema.time(entry) < streamTime - maxReadableAge ? null : backing.get(entry, isolation);
  }

  /** Returns a scan of the unexpired entries, ordered by segment, then key, then time. */
  <K> StoreIterator.Scan<K> byKey(Search search, KeyDecoder<K> decoder) {
    return byKey(search, earliest(search.from), decoder);
  }

  /** Like {@code byKey}, but includes expired entries whose segments have not been deleted yet. */
  <K> StoreIterator.Scan<K> keptByKey(Search search, KeyDecoder<K> decoder) {
    return byKey(search, Math.max(search.from, 0), decoder);
  }

  private <K> StoreIterator.Scan<K> byKey(Search search, long from, KeyDecoder<K> decoder) {
    byte[] first = search.first == null ? NO_KEY : search.first.get();
    byte[] last = search.last == null ? null : search.last.get();
    List<RowRange> ranges = new ArrayList<>();
    if (!KafkaReports.warnIfReversed(search.first, search.last) && from <= search.to) {
      byte[] low = Arrays.equals(first, last) ? withTime(first, first.length, from) : first;
      byte[] high = last == null ? null : ceiling(first, last, search.to);
      for (long segment :
          present.subSet(schema.segment(from), true, schema.segment(search.to), true)) {
        ranges.add(
            RowRange.between(
                schema.row(segment, low),
                high == null ? schema.row(segment + 1, NO_KEY) : schema.row(segment, high)));
      }
    }
    StoreIterator.Reader<K> reader =
        cursor -> {
          byte[] entry = schema.entryOfRow(cursor.key());
          int length = schema.keyLength(entry);
          boolean matches =
              from <= schema.time(entry)
                  && schema.time(entry) <= search.to
                  && Arrays.compareUnsigned(entry, 0, length, first, 0, first.length) >= 0
                  && (last == null
                      || Arrays.compareUnsigned(entry, 0, length, last, 0, last.length) <= 0);
          K key = matches ? decoder.decode(entry) : null;
          return key == null ? null : KeyValue.pair(key, cursor.value());
        };
    return new StoreIterator.Scan<>(backing, ranges, search.forward, reader);
  }

  /** Returns {@code time} or the earliest unexpired timestamp, whichever is later. */
  long earliest(long time) {
    return Math.max(Math.max(time, 0), streamTime - maxReadableAge);
  }

  /**
   * Returns an exclusive upper bound for the entry keys of a range. Prefixes of the last key need
   * checking too: "a" sorts before "ab", but "a" with its timestamp may sort after "ab" with its
   * timestamp.
   */
  private static byte[] ceiling(byte[] first, byte[] last, long to) {
    // Overflow is harmless, since keys compare as unsigned bytes.
    byte[] ceiling = withTime(last, last.length, to + 1);
    for (int length = last.length - 1;
        length >= 0 && Arrays.compareUnsigned(last, 0, length, first, 0, first.length) >= 0;
        length--) {
      byte[] shorter = withTime(last, length, to + 1);
      ceiling = Arrays.compareUnsigned(shorter, ceiling) > 0 ? shorter : ceiling;
    }
    return ceiling;
  }

  private static byte[] withTime(byte[] key, int length, long time) {
    return ByteBuffer.allocate(length + Long.BYTES).put(key, 0, length).putLong(time).array();
  }

  /**
   * Returns a scan of the time index between two timestamps, in time order. It includes expired
   * entries that have not been deleted yet.
   */
  <K> StoreIterator.Scan<K> byTime(
      long from, long to, boolean forward, Function<byte[], K> decoder) {
    // Dropped segments stay in the store until their transaction commits.
    ImmutableSortedSet<Long> kept = present;
    long start = Math.max(from, kept.isEmpty() ? 0 : kept.first() * schema.interval());
    StoreIterator.Reader<K> reader =
        cursor -> {
          byte[] entry = schema.entryOfIndex(cursor.key());
          byte[] value = backing.get(entry, cursor.isolation);
          return value == null ? null : KeyValue.pair(decoder.apply(entry), value);
        };
    List<RowRange> ranges =
        kept.isEmpty() || start > to
            ? List.of()
            : List.of(RowRange.between(schema.index(start), schema.index(to + 1)));
    return new StoreIterator.Scan<>(backing, ranges, forward, reader);
  }
}
