package dev.tegula.kafka;

import dev.tegula.Stats;
import dev.tegula.Store;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** A key-value state store. */
class TegulaKeyValueStore extends TegulaStateStore<BackingStore>
    implements KeyValueStore<Bytes, byte[]> {
  /** {@link #approximateNumEntries} counts exactly up to this number, and estimates beyond it. */
  private static final int COUNTED = 10_000;

  /** The approximate memtable overhead of one entry, in bytes. */
  private static final int OVERHEAD = 48;

  private final ValueFormat format;

  TegulaKeyValueStore(AbstractSupplier supplier) {
    super(supplier.name());
    this.format = supplier.format;
  }

  private TegulaKeyValueStore(TegulaKeyValueStore store, IsolationLevel isolation) {
    super(store, isolation);
    this.format = store.format;
  }

  @Override
  final TegulaKeyValueStore view(IsolationLevel level) {
    return level == isolation ? this : new TegulaKeyValueStore(this, level);
  }

  @Override
  public final ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return view(level);
  }

  @Override
  final StoreSchema schema(StoreConfig config) {
    return new StoreSchema(StoreSchema.Kind.KEY_VALUE, format, 0, false);
  }

  @Override
  final BackingStore entriesOf(BackingStore backing) {
    return backing;
  }

  @Override
  final void restore(Collection<KeyValue<byte[], byte[]>> records) {
    BackingStore backing = entries();
    backing.restore(
        rows -> records.forEach(record -> backing.schema.add(rows, record.key, record.value)));
  }

  @Override
  public final byte @Nullable [] get(Bytes key) {
    return entries().get(key.get(), isolation);
  }

  @Override
  public final void put(Bytes key, byte @Nullable [] value) {
    entries().put(key.get(), value);
  }

  @Override
  public final byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
    byte[] old = get(key);
    if (old == null) {
      put(key, value);
    }
    return old;
  }

  @Override
  public final void putAll(List<KeyValue<Bytes, byte[]>> pairs) {
    BackingStore backing = entries();
    backing.process(
        rows -> pairs.forEach(pair -> backing.schema.add(rows, pair.key.get(), pair.value)));
  }

  @Override
  public final byte @Nullable [] delete(Bytes key) {
    byte[] old = get(key);
    put(key, null);
    return old;
  }

  @Override
  public final KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
    return between(from, to, true);
  }

  @Override
  public final KeyValueIterator<Bytes, byte[]> reverseRange(
      @Nullable Bytes from, @Nullable Bytes to) {
    return between(from, to, false);
  }

  @Override
  public final KeyValueIterator<Bytes, byte[]> all() {
    return range(null, null);
  }

  @Override
  public final KeyValueIterator<Bytes, byte[]> reverseAll() {
    return reverseRange(null, null);
  }

  @Override
  public final <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(
      P prefix, S serializer) {
    byte[] start = entries().schema.row(serializer.serialize(null, prefix));
    return scan(List.of(RowRange.prefix(start)), true);
  }

  private KeyValueIterator<Bytes, byte[]> between(
      @Nullable Bytes from, @Nullable Bytes to, boolean forward) {
    StoreSchema schema = entries().schema;
    byte[] low = schema.row(from == null ? Bytes.EMPTY : from.get());
    byte[] high =
        to == null ? schema.index(0) : schema.row(Arrays.copyOf(to.get(), to.get().length + 1));
    return scan(
        KafkaReports.warnIfReversed(from, to) ? List.of() : List.of(RowRange.between(low, high)),
        forward);
  }

  private KeyValueIterator<Bytes, byte[]> scan(List<RowRange> ranges, boolean forward) {
    BackingStore backing = entries();
    StoreIterator.Reader<Bytes> reader =
        cursor ->
            KeyValue.pair(Bytes.wrap(backing.schema.entryOfRow(cursor.key())), cursor.value());
    return new StoreIterator<>(
        new StoreIterator.Scan<>(backing, ranges, forward, reader), isolation);
  }

  @Override
  public final long approximateNumEntries() {
    long count = 0;
    long bytes = 0;
    try (KeyValueIterator<Bytes, byte[]> rows = all()) {
      for (; count < COUNTED && rows.hasNext(); count++) {
        KeyValue<Bytes, byte[]> row = rows.next();
        bytes += row.key.get().length + row.value.length + OVERHEAD;
      }
    }
    if (count < COUNTED) {
      return count;
    }
    Stats stats = entries().use(Store::stats);
    long stored = IntStream.range(0, stats.levels()).mapToLong(stats::levelEntries).sum();
    return Math.max(count, stored + stats.memtableBytes() / (bytes / count));
  }

  @Override
  final QueryResult<?> answer(Query<?> query) {
    if (query instanceof KeyQuery<?, ?> one) {
      return QueryResult.forResult(get((Bytes) one.getKey()));
    } else if (query instanceof RangeQuery<?, ?> range) {
      return QueryResult.forResult(
          between(
              (Bytes) range.getLowerBound().orElse(null),
              (Bytes) range.getUpperBound().orElse(null),
              range.resultOrder() != ResultOrder.DESCENDING));
    }
    return QueryResult.forUnknownQueryType(query, this);
  }
}
