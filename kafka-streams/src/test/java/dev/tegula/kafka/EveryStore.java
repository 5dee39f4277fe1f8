package dev.tegula.kafka;

import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;

import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/**
 * A topology with every kind of store in every format. It has one task and one input partition, so
 * its output is deterministic. Each result is a line of text, whose key names its store.
 */
final class EveryStore {
  /** The topic of a global table, and the name of its store. */
  static final String GLOBAL = "global";

  /** The store of an aggregation that logs one change for each input record. */
  static final String REDUCE = "reduce";

  /** The key of the last result of each input record. */
  static final String LAST = "last";

  /** How many stores there are. The outer join has three, and the global table one. */
  static final int STORES = 25;

  private static final Serde<String> TEXT = Serdes.String();
  private static final Duration SIZE = Duration.ofSeconds(30);
  private static final Duration RETENTION = Duration.ofMinutes(10);

  private final StreamsBuilder builder = new StreamsBuilder();
  private final KStream<String, String> input;
  private final String output;
  private final boolean tegula;

  private EveryStore(String input, String output, boolean tegula) {
    this.input = builder.stream(input);
    this.output = output;
    this.tegula = tegula;
  }

  /**
   * Builds the topology.
   *
   * @param tegula whether the processors' stores are Tegula's. Those of the DSL are configured
   * @param last called with each record's value once every store has seen the record
   */
  static Topology topology(String input, String output, boolean tegula, Consumer<String> last) {
    EveryStore topology = new EveryStore(input, output, tegula);
    topology.addDsl();
    List.of(PLAIN, TIMESTAMPED, HEADERS).forEach(topology::addKeyValueStores);
    List.of(PLAIN, TIMESTAMPED, HEADERS).forEach(topology::addWindowStores);
    List.of(PLAIN, HEADERS).forEach(topology::addSessionStores);
    topology.input.foreach((key, value) -> last.accept(value));
    topology.emit(LAST, topology.input);
    return topology.builder.build();
  }

  private void addDsl() {
    TimeWindows windows = TimeWindows.ofSizeAndGrace(SIZE, SIZE);
    SessionWindows sessions = SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(10), SIZE);
    SlidingWindows sliding = SlidingWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(10), SIZE);
    EmitStrategy onClose = EmitStrategy.onWindowClose();
    KGroupedStream<String, String> keys = input.groupByKey();
    emit(REDUCE, keys.reduce(String::concat, Materialized.as(REDUCE)).toStream());
    emit("window", keys.windowedBy(windows).reduce(String::concat).toStream());
    emit("closed-window", keys.windowedBy(windows).emitStrategy(onClose).count().toStream());
    emit("sliding", keys.windowedBy(sliding).emitStrategy(onClose).count().toStream());
    emit("session", keys.windowedBy(sessions).reduce(String::concat).toStream());
    emit("closed-session", keys.windowedBy(sessions).emitStrategy(onClose).count().toStream());
    emit(
        "join",
        input
            .filter((key, value) -> value.hashCode() % 2 == 0)
            .outerJoin(
                input.filter((key, value) -> value.hashCode() % 2 != 0),
                (left, right) -> left + "+" + right,
                JoinWindows.ofTimeDifferenceAndGrace(
                    Duration.ofSeconds(8), Duration.ofSeconds(8))));
    builder.globalTable(GLOBAL, Materialized.as(GLOBAL));
  }

  /**
   * Adds a store in one format for each builder that accepts it. Under a builder of a richer
   * format, Streams adapts the store, and converts its changelog in another way.
   */
  private void addKeyValueStores(DslStoreFormat format) {
    if (format == PLAIN) {
      add(
          Stores.keyValueStoreBuilder(values(format, PLAIN), TEXT, TEXT),
          (store, record) -> swap(store, record, record.value()));
    }
    if (format != HEADERS) {
      add(
          Stores.timestampedKeyValueStoreBuilder(values(format, TIMESTAMPED), TEXT, TEXT),
          (store, record) -> swap(store, record, timestamped(record)));
    }
    add(
        Stores.timestampedKeyValueStoreWithHeadersBuilder(values(format, HEADERS), TEXT, TEXT),
        (store, record) -> swap(store, record, withHeaders(record)));
  }

  private void addWindowStores(DslStoreFormat format) {
    if (format == PLAIN) {
      add(
          Stores.windowStoreBuilder(windows(format, PLAIN), TEXT, TEXT),
          (store, record) -> append(store, record, record.value()));
    }
    if (format != HEADERS) {
      add(
          Stores.timestampedWindowStoreBuilder(windows(format, TIMESTAMPED), TEXT, TEXT),
          (store, record) -> append(store, record, timestamped(record)));
    }
    add(
        Stores.timestampedWindowStoreWithHeadersBuilder(windows(format, HEADERS), TEXT, TEXT),
        (store, record) -> append(store, record, withHeaders(record)));
  }

  private void addSessionStores(DslStoreFormat format) {
    if (format == PLAIN) {
      add(
          Stores.sessionStoreBuilder(sessions(format, PLAIN), TEXT, TEXT),
          (store, record) -> append(store, record, record.value()));
    }
    add(
        Stores.sessionStoreWithHeadersBuilder(sessions(format, HEADERS), TEXT, TEXT),
        (store, record) ->
            append(store, record, AggregationWithHeaders.make(record.value(), record.headers())));
  }

  private KeyValueBytesStoreSupplier values(DslStoreFormat format, DslStoreFormat builtAs) {
    String name = format + "-values-as-" + builtAs;
    return tegula
        ? TegulaStores.keyValue(name, format)
        : switch (format) {
          case PLAIN -> Stores.persistentKeyValueStore(name);
          case TIMESTAMPED -> Stores.persistentTimestampedKeyValueStore(name);
          case HEADERS -> Stores.persistentTimestampedKeyValueStoreWithHeaders(name);
        };
  }

  private WindowBytesStoreSupplier windows(DslStoreFormat format, DslStoreFormat builtAs) {
    String name = format + "-windows-as-" + builtAs;
    return tegula
        ? TegulaStores.window(name, RETENTION, SIZE, false, format)
        : switch (format) {
          case PLAIN -> Stores.persistentWindowStore(name, RETENTION, SIZE, false);
          case TIMESTAMPED -> Stores.persistentTimestampedWindowStore(name, RETENTION, SIZE, false);
          case HEADERS ->
              Stores.persistentTimestampedWindowStoreWithHeaders(name, RETENTION, SIZE, false);
        };
  }

  private SessionBytesStoreSupplier sessions(DslStoreFormat format, DslStoreFormat builtAs) {
    String name = format + "-sessions-as-" + builtAs;
    if (tegula) {
      return TegulaStores.session(name, RETENTION, format);
    }
    return format == PLAIN
        ? Stores.persistentSessionStore(name, RETENTION)
        : Stores.persistentSessionStoreWithHeaders(name, RETENTION);
  }

  private static ValueAndTimestamp<String> timestamped(Record<String, String> record) {
    return ValueAndTimestamp.make(record.value(), record.timestamp());
  }

  private static ValueTimestampHeaders<String> withHeaders(Record<String, String> record) {
    return ValueTimestampHeaders.make(record.value(), record.timestamp(), record.headers());
  }

  /** Sets or deletes the record's key, and returns what the store held before. */
  private static <V> List<String> swap(
      KeyValueStore<String, V> store, Record<String, String> record, V value) {
    List<String> before = Drivers.drain(store.all());
    store.put(record.key(), record.value().hashCode() % 5 == 0 ? null : value);
    return before;
  }

  private static <V> List<String> append(
      WindowStore<String, V> store, Record<String, String> record, V value) {
    List<String> before = Drivers.drain(store.fetch(record.key(), 0, Long.MAX_VALUE));
    store.put(record.key(), value, record.timestamp());
    return before;
  }

  private static <V> List<String> append(
      SessionStore<String, V> store, Record<String, String> record, V value) {
    List<String> before = Drivers.drain(store.fetch(record.key()));
    long time = record.timestamp();
    store.put(new Windowed<>(record.key(), new SessionWindow(time - 1, time)), value);
    return before;
  }

  private <S extends StateStore> void add(
      StoreBuilder<S> store, BiFunction<S, Record<String, String>, List<String>> step) {
    builder.addStateStore(store);
    KStream<String, List<String>> results =
        input.process(
            () ->
                new ContextualProcessor<String, String, String, List<String>>() {
                  @Override
                  public void process(Record<String, String> record) {
                    S opened = context().getStateStore(store.name());
                    context().forward(record.withValue(step.apply(opened, record)));
                  }
                },
            store.name());
    emit(store.name(), results);
  }

  private <K, V> void emit(String name, KStream<K, V> results) {
    results
        .process(
            () ->
                new ContextualProcessor<K, V, String, String>() {
                  @Override
                  public void process(Record<K, V> record) {
                    context().forward(new Record<>(name, name + " " + record, record.timestamp()));
                  }
                })
        .to(output);
  }
}
