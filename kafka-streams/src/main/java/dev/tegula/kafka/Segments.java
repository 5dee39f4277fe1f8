package dev.tegula.kafka;

import com.google.common.collect.ImmutableSortedSet;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a window or session store, grouped by time so that expiry is one range delete.
 * Stream time is the latest time written since opening, so a restart gets over one from the far
 * future. An entry is hidden once it is too old, and its segment is deleted once all of that is.
 *
 * <p>The {@link State}'s writer owns this. Any thread may read.
 */
final class Segments {
  /** The entries of a range of keys and times, both inclusive. A null key is no bound. */
  record Search(@Nullable Bytes first, @Nullable Bytes last, long from, long to, boolean forward) {}

  /** Turns an entry key into the key of a result, or into null to pass over it. */
  interface Namer<K> {
    @Nullable K name(byte[] entry);
  }

  private static final byte[] NO_KEY = {};

  final State state;
  private final Layout layout;
  private final long retention;
  private final long oldest;
  private volatile long streamTime;

  /** Every segment that has entries. They are few. */
  private volatile ImmutableSortedSet<Long> present;

  /** Takes how long entries are kept, and the greatest age at which they can be read. */
  Segments(State state, Retention retention, long oldest) {
    this.state = state;
    this.layout = state.layout;
    this.retention = retention.millis();
    this.oldest = oldest;
    this.present = state.use(this::findSegments);
  }

  private ImmutableSortedSet<Long> findSegments(Store store) {
    ImmutableSortedSet.Builder<Long> found = ImmutableSortedSet.naturalOrder();
    try (Cursor rows = store.scan(layout.rows())) {
      while (rows.next()) {
        long segment = layout.segment(layout.time(layout.entryOfRow(rows.key())));
        found.add(segment);
        rows.seek(layout.row(segment + 1, NO_KEY));
      }
    }
    return found.build();
  }

  /** Sets an entry, or deletes it if the value is null, unless its segment has expired. */
  void put(byte[] entry, byte @Nullable [] value) {
    observe(entry);
    dropExpired();
    if (admit(entry)) {
      state.put(entry, value);
    }
  }

  /** Deletes an entry. It drops no segment, whose sessions may be about to be emitted. */
  void remove(byte[] entry) {
    observe(entry);
    state.put(entry, null);
  }

  void restore(Collection<KeyValue<byte[], byte[]>> records) {
    records.forEach(record -> observe(record.key));
    dropExpired();
    WriteBatch batch = new WriteBatch();
    for (KeyValue<byte[], byte[]> record : records) {
      if (admit(record.key)) {
        layout.add(batch, record.key, record.value);
      }
    }
    state.write(batch);
  }

  private void observe(byte[] entry) {
    long time = layout.time(entry);
    if (time > streamTime) {
      streamTime = time;
    }
  }

  private long firstLive() {
    return layout.segment(streamTime - retention);
  }

  private void dropExpired() {
    if (!present.isEmpty() && present.first() < firstLive()) {
      state.write(layout.dropBefore(firstLive()));
      present = present.tailSet(firstLive());
    }
  }

  private boolean admit(byte[] entry) {
    long segment = layout.segment(layout.time(entry));
    boolean live = segment >= firstLive();
    if (live && !present.contains(segment)) {
      present = ImmutableSortedSet.<Long>naturalOrder().addAll(present).add(segment).build();
    }
    return live;
  }

  byte @Nullable [] get(byte[] entry) {
    return layout.time(entry) < streamTime - oldest ? null : state.get(entry);
  }

  /** Returns a walk over the entries that have not expired: by segment, then key, then time. */
  <K> Rows.Walk<K> byKey(Search search, Namer<K> namer) {
    return byKey(search, earliest(search.from), namer);
  }

  /** Returns the same, but of all that is still kept. */
  <K> Rows.Walk<K> keptByKey(Search search, Namer<K> namer) {
    return byKey(search, Math.max(search.from, 0), namer);
  }

  private <K> Rows.Walk<K> byKey(Search search, long from, Namer<K> namer) {
    byte[] first = search.first == null ? NO_KEY : search.first.get();
    byte[] last = search.last == null ? null : search.last.get();
    List<KeyRange> ranges = new ArrayList<>();
    if (from <= search.to && (last == null || Arrays.compareUnsigned(first, last) <= 0)) {
      byte[] low = Arrays.equals(first, last) ? withTime(first, first.length, from) : first;
      byte[] high = last == null ? null : ceiling(first, last, search.to);
      for (long segment :
          present.subSet(layout.segment(from), true, layout.segment(search.to), true)) {
        ranges.add(
            KeyRange.between(
                layout.row(segment, low),
                high == null ? layout.row(segment + 1, NO_KEY) : layout.row(segment, high)));
      }
    }
    Rows.Reader<K> reader =
        cursor -> {
          byte[] entry = layout.entryOfRow(cursor.key());
          int length = layout.keyLength(entry);
          boolean matches =
              from <= layout.time(entry)
                  && layout.time(entry) <= search.to
                  && Arrays.compareUnsigned(entry, 0, length, first, 0, first.length) >= 0
                  && (last == null
                      || Arrays.compareUnsigned(entry, 0, length, last, 0, last.length) <= 0);
          K key = matches ? namer.name(entry) : null;
          return key == null ? null : KeyValue.pair(key, cursor.value());
        };
    return new Rows.Walk<>(state, ranges, search.forward, reader);
  }

  /** Returns the time, or else the first after it that has not expired. */
  long earliest(long time) {
    return Math.max(Math.max(time, 0), streamTime - oldest);
  }

  /**
   * Returns a bound after every entry key of a range. A key that the last one starts with comes
   * before it, but may come after it once each has its time.
   */
  private static byte[] ceiling(byte[] first, byte[] last, long to) {
    byte[] ceiling = withTime(last, last.length, to + 1); // Unsigned, so it may overflow.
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

  /** Returns a walk over the index: all that is still kept between two times, in their order. */
  <K> Rows.Walk<K> byTime(long from, long to, boolean forward, Function<byte[], K> namer) {
    long start = Math.max(from, 0);
    Rows.Reader<K> reader =
        cursor -> {
          byte[] entry = layout.entryOfIndex(cursor.key());
          byte[] value = state.get(entry);
          return value == null ? null : KeyValue.pair(namer.apply(entry), value);
        };
    List<KeyRange> ranges =
        start > to
            ? List.of()
            : List.of(KeyRange.between(layout.index(start), layout.index(to + 1)));
    return new Rows.Walk<>(state, ranges, forward, reader);
  }
}
