package dev.tegula.kafka;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Collection;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.BytesDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.SessionWindowedDeserializer;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;
import org.jspecify.annotations.Nullable;

/** A session state store. A session's end time decides its segment and its expiry. */
class TegulaSessionStore extends TegulaStateStore<SegmentedStore>
    implements SessionStore<Bytes, byte[]> {
  /**
   * The only public way to create Streams' internal session window class. A window of any other
   * class would not be equal to it.
   */
  private final SessionWindowedDeserializer<Bytes> sessions =
      new SessionWindowedDeserializer<>(new BytesDeserializer());

  private final SessionSupplier supplier;

  TegulaSessionStore(SessionSupplier supplier) {
    super(supplier.name());
    this.supplier = supplier;
  }

  private TegulaSessionStore(TegulaSessionStore store, IsolationLevel isolation) {
    super(store, isolation);
    this.supplier = store.supplier;
  }

  /** Implements {@code WithRetentionPeriod} for the subclasses that declare it. */
  public final long retentionPeriod() {
    return supplier.retention.millis();
  }

  @Override
  final TegulaSessionStore view(IsolationLevel level) {
    return level == isolation ? this : new TegulaSessionStore(this, level);
  }

  @Override
  public final ReadOnlySessionStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return view(level);
  }

  @Override
  final StoreSchema schema(StoreConfig config) {
    return new StoreSchema(
        StoreSchema.Kind.SESSION, supplier.format, supplier.retention.interval(), supplier.indexed);
  }

  @Override
  final SegmentedStore entriesOf(BackingStore backing) {
    return new SegmentedStore(backing, supplier.retention, supplier.retention.millis() - 1);
  }

  @Override
  final void restore(Collection<KeyValue<byte[], byte[]>> records) {
    entries().restore(records);
  }

  private static byte[] entry(Bytes key, long start, long end) {
    return ByteBuffer.allocate(key.get().length + StoreSchema.Kind.SESSION.suffix)
        .put(key.get())
        .putLong(end)
        .putLong(start)
        .array();
  }

  private static byte[] entry(Windowed<Bytes> session) {
    return entry(session.key(), session.window().start(), session.window().end());
  }

  private Windowed<Bytes> session(byte[] entry) {
    return sessions.deserialize(name(), entry);
  }

  @Override
  public final void put(Windowed<Bytes> session, byte @Nullable [] value) {
    entries().put(entry(session), value);
  }

  @Override
  public final void remove(Windowed<Bytes> session) {
    entries().remove(entry(session));
  }

  @Override
  public final byte @Nullable [] fetchSession(Bytes key, long start, long end) {
    return entries().get(entry(key, start, end), isolation);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> fetch(Bytes key) {
    return findSessions(key, 0, Long.MAX_VALUE);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      @Nullable Bytes first, @Nullable Bytes last) {
    return findSessions(first, last, 0, Long.MAX_VALUE);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(Bytes key) {
    return backwardFindSessions(key, 0, Long.MAX_VALUE);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes first, @Nullable Bytes last) {
    return backwardFindSessions(first, last, 0, Long.MAX_VALUE);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
      long earliestEnd, long latestEnd) {
    return new StoreIterator<>(
        supplier.indexed
            ? entries().byTime(earliestEnd, latestEnd, true, this::session)
            : entries()
                .keptByKey(
                    new SegmentedStore.Search(null, null, earliestEnd, latestEnd, true),
                    this::session),
        isolation);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
      Bytes key, long earliestEnd, long latestStart) {
    return find(requireNonNull(key, "key"), key, earliestEnd, latestStart, true);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
      @Nullable Bytes first, @Nullable Bytes last, long earliestEnd, long latestStart) {
    return find(first, last, earliestEnd, latestStart, true);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
      Bytes key, long earliestEnd, long latestStart) {
    return find(requireNonNull(key, "key"), key, earliestEnd, latestStart, false);
  }

  @Override
  public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
      @Nullable Bytes first, @Nullable Bytes last, long earliestEnd, long latestStart) {
    return find(first, last, earliestEnd, latestStart, false);
  }

  private KeyValueIterator<Windowed<Bytes>, byte[]> find(
      @Nullable Bytes first,
      @Nullable Bytes last,
      long earliestEnd,
      long latestStart,
      boolean forward) {
    SegmentedStore.KeyDecoder<Windowed<Bytes>> decoder =
        entry -> {
          Windowed<Bytes> session = session(entry);
          return session.window().start() <= latestStart ? session : null;
        };
    return new StoreIterator<>(
        lastEntries()
            .byKey(
                new SegmentedStore.Search(first, last, earliestEnd, Long.MAX_VALUE, forward),
                decoder),
        isolation);
  }

  @Override
  final QueryResult<?> answer(Query<?> query) {
    return query instanceof WindowRangeQuery<?, ?> range && range.getKey().isPresent()
        ? QueryResult.forResult(fetch((Bytes) range.getKey().get()))
        : QueryResult.forUnknownQueryType(query, this);
  }
}
