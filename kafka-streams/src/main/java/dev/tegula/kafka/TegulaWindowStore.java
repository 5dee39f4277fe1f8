package dev.tegula.kafka;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.BytesDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.TimeWindowedDeserializer;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** A window state store. A window's start time decides its segment and its expiry. */
class TegulaWindowStore extends TegulaStateStore<SegmentedStore>
    implements WindowStore<Bytes, byte[]> {
  private final ValueFormat format;
  private final WindowSpec windowSpec;

  /**
   * The only public way to create Streams' internal time window class. A window of any other class
   * would not be equal to it.
   */
  private final TimeWindowedDeserializer<Bytes> windows;

  /**
   * The sequence number for duplicates. It advances like the one in Streams' changelog layer, so
   * replaying the changelog overwrites the same keys and adds no duplicates.
   */
  private int puts;

  TegulaWindowStore(WindowSupplier supplier) {
    super(supplier.name());
    this.format = supplier.format;
    this.windowSpec = supplier.windowSpec;
    this.windows = new TimeWindowedDeserializer<>(new BytesDeserializer(), windowSpec.size());
    windows.setIsChangelogTopic(true);
  }

  private TegulaWindowStore(TegulaWindowStore store, IsolationLevel isolation) {
    super(store, isolation);
    this.format = store.format;
    this.windowSpec = store.windowSpec;
    this.windows = store.windows;
  }

  /** Implements {@code WithRetentionPeriod} for the subclasses that declare it. */
  public final long retentionPeriod() {
    return windowSpec.retention().millis();
  }

  @Override
  final TegulaWindowStore view(IsolationLevel level) {
    return level == isolation ? this : new TegulaWindowStore(this, level);
  }

  @Override
  public final ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return view(level);
  }

  @Override
  final StoreSchema schema(StoreConfig config) {
    return new StoreSchema(
        StoreSchema.Kind.WINDOW,
        format,
        windowSpec.retention().interval(),
        windowSpec.isListedByTime(config));
  }

  @Override
  final SegmentedStore entriesOf(BackingStore backing) {
    return new SegmentedStore(backing, windowSpec.retention(), windowSpec.maxReadableAge());
  }

  @Override
  final void restore(Collection<KeyValue<byte[], byte[]>> records) {
    entries().restore(records);
  }

  private static byte[] entry(Bytes key, long start, int number) {
    return ByteBuffer.allocate(key.get().length + StoreSchema.Kind.WINDOW.suffix)
        .put(key.get())
        .putLong(start)
        .putInt(number)
        .array();
  }

  @Override
  public final void put(Bytes key, byte @Nullable [] value, long start) {
    if (!windowSpec.duplicates()) {
      entries().put(entry(key, start, 0), value);
      return;
    }
    puts = (puts + 1) & Integer.MAX_VALUE;
    if (value != null) {
      entries().put(entry(key, start, puts), value);
    }
  }

  @Override
  public final byte @Nullable [] fetch(Bytes key, long start) {
    if (!windowSpec.duplicates()) {
      return entries().get(entry(key, start, 0), isolation);
    }
    try (WindowStoreIterator<byte[]> values = backwardFetch(key, start, start)) {
      return values.hasNext() ? values.next().value : null;
    }
  }

  @Override
  public final WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
    return starts(new SegmentedStore.Search(key, key, from, to, true));
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      @Nullable Bytes first, @Nullable Bytes last, long from, long to) {
    return windows(new SegmentedStore.Search(first, last, from, to, true));
  }

  @Override
  public final WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
    return starts(new SegmentedStore.Search(key, key, from, to, false));
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes first, @Nullable Bytes last, long from, long to) {
    return windows(new SegmentedStore.Search(first, last, from, to, false));
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long from, long to) {
    return fetch(null, null, from, to);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long from, long to) {
    return backwardFetch(null, null, from, to);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> all() {
    return fetchAll(0, Long.MAX_VALUE);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
    return backwardFetchAll(0, Long.MAX_VALUE);
  }

  private WindowStoreIterator<byte[]> starts(SegmentedStore.Search search) {
    requireNonNull(search.first(), "key");
    SegmentedStore segments = entries();
    return new StoreIterator.WindowIterator(
        segments.byKey(search, segments.backing.schema::time), isolation);
  }

  private KeyValueIterator<Windowed<Bytes>, byte[]> windows(SegmentedStore.Search search) {
    SegmentedStore segments = entries();
    return new StoreIterator<>(
        segments.backing.schema.indexed() && search.first() == null && search.last() == null
            ? segments.byTime(
                segments.earliest(search.from()), search.to(), search.forward(), this::window)
            : segments.byKey(search, this::window),
        isolation);
  }

  private Windowed<Bytes> window(byte[] entry) {
    return windows.deserialize(name(), entry);
  }

  @Override
  final QueryResult<?> answer(Query<?> query) {
    if (query instanceof WindowKeyQuery<?, ?> one) {
      return QueryResult.forResult(
          fetch(
              (Bytes) one.getKey(),
              millis(one.getTimeFrom(), 0),
              millis(one.getTimeTo(), Long.MAX_VALUE)));
    } else if (query instanceof WindowRangeQuery<?, ?> range && range.getKey().isEmpty()) {
      return QueryResult.forResult(
          fetchAll(millis(range.getTimeFrom(), 0), millis(range.getTimeTo(), Long.MAX_VALUE)));
    }
    return QueryResult.forUnknownQueryType(query, this);
  }

  private static long millis(Optional<Instant> time, long otherwise) {
    return time.map(Instant::toEpochMilli).orElse(otherwise);
  }
}
