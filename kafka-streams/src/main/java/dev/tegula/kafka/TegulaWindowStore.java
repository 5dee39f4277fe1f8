package dev.tegula.kafka;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import org.apache.kafka.common.serialization.BytesDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.TimeWindowedDeserializer;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** Values by key and the start of a window. */
class TegulaWindowStore extends TegulaStateStore<Segments> implements WindowStore<Bytes, byte[]> {
  private final DslStoreFormat format;
  private final Windowing windowing;

  /** The public way to get Streams' own class of window, which equals no other. */
  private final TimeWindowedDeserializer<Bytes> windows;

  /** Keeps step with the changelog's count, so that replaying it over the store adds nothing. */
  private int puts;

  TegulaWindowStore(Source source, Windowing windowing) {
    super(source.name());
    this.format = source.format;
    this.windowing = windowing;
    this.windows = new TimeWindowedDeserializer<>(new BytesDeserializer(), windowing.size());
    windows.setIsChangelogTopic(true);
  }

  @Override
  final Layout layout(Configuration configuration) {
    return new Layout(
        Layout.Kind.WINDOW,
        format,
        windowing.retention().interval(),
        windowing.isListedByTime(configuration));
  }

  @Override
  final Segments entriesOf(State state) {
    return new Segments(state, windowing.retention(), windowing.oldest());
  }

  @Override
  final void restore(Collection<KeyValue<byte[], byte[]>> records) {
    entries().restore(records);
  }

  private static byte[] entry(Bytes key, long start, int number) {
    return ByteBuffer.allocate(key.get().length + Layout.Kind.WINDOW.suffix)
        .put(key.get())
        .putLong(start)
        .putInt(number)
        .array();
  }

  @Override
  public final void put(Bytes key, byte @Nullable [] value, long start) {
    if (!windowing.duplicates()) {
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
    if (!windowing.duplicates()) {
      return entries().get(entry(key, start, 0));
    }
    try (WindowStoreIterator<byte[]> values = backwardFetch(key, start, start)) {
      return values.hasNext() ? values.next().value : null;
    }
  }

  @Override
  public final WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
    return starts(new Segments.Search(key, key, from, to, true));
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      @Nullable Bytes first, @Nullable Bytes last, long from, long to) {
    return windows(new Segments.Search(first, last, from, to, true));
  }

  @Override
  public final WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
    return starts(new Segments.Search(key, key, from, to, false));
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes first, @Nullable Bytes last, long from, long to) {
    return windows(new Segments.Search(first, last, from, to, false));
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

  private WindowStoreIterator<byte[]> starts(Segments.Search search) {
    requireNonNull(search.first(), "key");
    Segments segments = entries();
    return new Rows.Times(segments.byKey(search, segments.state.layout::time));
  }

  private KeyValueIterator<Windowed<Bytes>, byte[]> windows(Segments.Search search) {
    Segments segments = entries();
    return new Rows<>(
        segments.state.layout.indexed() && search.first() == null && search.last() == null
            ? segments.byTime(
                segments.earliest(search.from()), search.to(), search.forward(), this::window)
            : segments.byKey(search, this::window));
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
