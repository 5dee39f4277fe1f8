package dev.tegula.kafka;

import static dev.tegula.kafka.Drivers.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.testing.NoLeaks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.SessionKeySchema;
import org.apache.kafka.streams.state.internals.WindowKeySchema;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The byte stores' lives: restoring, reopening, querying, expiring and refusing. */
@ExtendWith(NoLeaks.class)
class StoresTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Bytes A = Bytes.wrap(new byte[] {'a'});
  private static final Bytes B = Bytes.wrap(new byte[] {'b'});

  @TempDir Path folder;
  private final List<StateStore> opened = new ArrayList<>();
  private Task task;

  @BeforeEach
  void createTask() {
    task = new Task(folder.resolve("0_3"));
  }

  @AfterEach
  void closeAll() {
    opened.forEach(StateStore::close);
  }

  /** Closes the store that is open, as a restart would, and opens one. */
  private <T extends StateStore> T open(StoreSupplier<T> supplier) {
    closeAll();
    T store = supplier.get();
    opened.add(store);
    return task.init(store);
  }

  private KeyValueStore<Bytes, byte[]> keyValue(DslStoreFormat format) {
    return open(TegulaStores.keyValue("s", format));
  }

  private WindowStore<Bytes, byte[]> windows(Duration retention, boolean duplicates) {
    return open(TegulaStores.window("s", retention, MINUTE, duplicates, PLAIN));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  private static <R> QueryResult<R> ask(StateStore store, Query<R> query) {
    return store.query(query, PositionBound.unbounded(), new QueryConfig(true));
  }

  @Test
  void changelogsAreRestored() {
    KeyValueStore<Bytes, byte[]> values = keyValue(PLAIN);
    task.restore(
        List.of(
            KeyValue.pair(A.get(), bytes("1")),
            KeyValue.pair(B.get(), bytes("2")),
            KeyValue.pair(A.get(), null)));
    assertThat(drain(values.all())).containsExactly("b=2");

    WindowStore<Bytes, byte[]> windows =
        open(TegulaStores.window("w", MINUTE, MINUTE, true, PLAIN));
    task.restore(
        List.of(
            KeyValue.pair(WindowKeySchema.toStoreKeyBinary(A, 5, 1).get(), bytes("expired")),
            KeyValue.pair(WindowKeySchema.toStoreKeyBinary(A, 500_000, 2).get(), bytes("1")),
            KeyValue.pair(WindowKeySchema.toStoreKeyBinary(A, 500_000, 3).get(), bytes("2"))));
    assertThat(drain(windows.all())).containsExactly("[a@500000/560000]=1", "[a@500000/560000]=2");

    SessionStore<Bytes, byte[]> sessions =
        open(
            new TegulaStores()
                .sessionStore(
                    new DslSessionParams("x", MINUTE, EmitStrategy.onWindowClose(), PLAIN)));
    task.restore(
        List.of(
            KeyValue.pair(SessionKeySchema.toBinary(A, 1, 9).get(), bytes("1")),
            KeyValue.pair(SessionKeySchema.toBinary(B, 2, 3).get(), bytes("2")),
            KeyValue.pair(SessionKeySchema.toBinary(B, 5, 6).get(), bytes("3")),
            KeyValue.pair(SessionKeySchema.toBinary(B, 5, 6).get(), null)));
    assertThat(drain(sessions.findSessions(0, 10))).containsExactly("[b@2/3]=2", "[a@1/9]=1");
    assertThat(drain(ask(sessions, WindowRangeQuery.withKey(A)).getResult()))
        .containsExactly("[a@1/9]=1");
  }

  @Test
  void queriesHaveAPositionThatOutlastsARestart() {
    KeyValueStore<Bytes, byte[]> store = keyValue(PLAIN);
    task.offset = 41;
    store.put(A, bytes("1"));
    task.offset = 42;
    store.put(B, bytes("2"));
    store.close();
    assertThatThrownBy(() -> store.get(A)).isInstanceOf(InvalidStateStoreException.class);
    assertThat(ask(store, KeyQuery.withKey(A)).isFailure()).isTrue();
    task.init(store);

    Position at = Position.emptyPosition().withComponent("in", 3, 42);
    Query<byte[]> query = KeyQuery.withKey(A);
    QueryResult<byte[]> result = store.query(query, PositionBound.at(at), new QueryConfig(false));
    assertThat(result.getResult()).isEqualTo(bytes("1"));
    assertThat(result.getPosition()).isEqualTo(at);
    PositionBound ahead = PositionBound.at(at.withComponent("in", 3, 43));
    assertThat(store.query(query, ahead, new QueryConfig(false)).getFailureReason())
        .isEqualTo(FailureReason.NOT_UP_TO_BOUND);
    assertThat(drain(ask(store, RangeQuery.withLowerBound(A).withDescendingKeys()).getResult()))
        .containsExactly("b=2", "a=1");
    assertThat(ask(store, WindowRangeQuery.withKey(A)).getFailureReason())
        .isEqualTo(FailureReason.UNKNOWN_QUERY_TYPE);
    assertThat(store.approximateNumEntries()).isEqualTo(2);
  }

  @Test
  void windowsAnswerQueries() {
    WindowStore<Bytes, byte[]> store = windows(MINUTE, false);
    store.put(A, bytes("1"), 5);
    store.put(B, bytes("2"), 7);
    Instant six = Instant.ofEpochMilli(6);

    assertThat(
            drain(
                ask(store, WindowKeyQuery.withKeyAndWindowStartRange(A, Instant.EPOCH, six))
                    .getResult()))
        .containsExactly("5=1");
    assertThat(
            drain(
                ask(store, WindowRangeQuery.withWindowStartRange(six, six.plusSeconds(1)))
                    .getResult()))
        .containsExactly("[b@7/60007]=2");
  }

  @Test
  void anySessionStoreHasTheSessionsThatHaveJustClosed() {
    SessionStore<Bytes, byte[]> store = open(TegulaStores.session("s", MINUTE, PLAIN));
    store.put(new Windowed<>(A, new SessionWindow(1, 2)), bytes("1"));
    store.put(new Windowed<>(B, new SessionWindow(70_000, 70_000)), bytes("2"));

    assertThat(drain(store.fetch(A))).isEmpty();
    assertThat(drain(store.findSessions(0, 9999))).containsExactly("[a@1/2]=1");
  }

  @Test
  void anIteratorOfAClosedStoreFailsRatherThanEndEarly() {
    KeyValueStore<Bytes, byte[]> store = keyValue(PLAIN);
    store.put(A, bytes("1"));
    try (KeyValueIterator<Bytes, byte[]> rows = store.all()) {
      store.close();
      assertThatThrownBy(rows::hasNext).isInstanceOf(InvalidStateStoreException.class);
    }
  }

  @Test
  void aRangeHasTheKeysThatItsLastStartsWith() {
    WindowStore<Bytes, byte[]> store = windows(MINUTE, false);
    Bytes padded = Bytes.wrap(hex("61 00 00 00 00 00 00 00 00 00"));
    store.put(A, bytes("1"), 9);
    store.put(padded, bytes("2"), 9);

    assertThat(drain(store.fetch(A, padded, 0, 9))).hasSize(2);
    assertThat(drain(store.fetch(A, 0, Long.MAX_VALUE))).containsExactly("9=1");
  }

  @Test
  void replayingTheChangelogOverDuplicatesAddsNone() {
    WindowStore<Bytes, byte[]> store = windows(MINUTE, true);
    store.put(A, bytes("1"), 5);
    store.put(A, null, 5);
    store.put(A, bytes("2"), 5);

    store = windows(MINUTE, true);
    task.restore(
        List.of(KeyValue.pair(WindowKeySchema.toStoreKeyBinary(A, 5, 3).get(), bytes("2"))));

    assertThat(drain(store.fetch(A, 5, 5))).containsExactly("5=1", "5=2");
  }

  @Test
  void aRestartGetsOverATimeFromTheFarFuture() {
    windows(MINUTE, false).put(A, bytes("1"), 1L << 60);

    WindowStore<Bytes, byte[]> store = windows(MINUTE, false);
    store.put(A, bytes("2"), 5);

    assertThat(drain(store.fetch(A, 0, Long.MAX_VALUE))).containsExactly("5=2", (1L << 60) + "=1");
  }

  @Test
  void expiredSegmentsGiveTheirSpaceBack() throws IOException {
    task.configs.put("tegula.memtable.size", "64K");
    WindowStore<Bytes, byte[]> store = windows(MINUTE, false);
    for (int second = 0; second < 3600; second++) {
      store.put(A, new byte[1000], 1000L * second);
    }
    assertThat(drain(store.all())).hasSize(60);
    store.close();

    try (Store raw = Store.open(task.directory.resolve("tegula/s"))) {
      raw.awaitIdle();
      long bytes =
          IntStream.range(0, raw.stats().levels()).mapToLong(raw.stats()::levelBytes).sum();
      assertThat(bytes).isLessThan(400_000);
    }
  }

  @Test
  void windowsOutlastAChangeOfRetention() {
    WindowStore<Bytes, byte[]> store = windows(Duration.ofHours(1), false);
    store.put(A, bytes("1"), 9_000_000);
    store.put(A, bytes("2"), 9_900_000);

    for (int hours = 2; hours < 5; hours++) {
      assertThat(drain(windows(Duration.ofHours(hours), false).fetch(A, 0, Long.MAX_VALUE)))
          .containsExactly("9000000=1", "9900000=2");
    }
  }

  @Test
  void aFormatCanGainTimestampsAndHeadersButNotLoseThem() {
    keyValue(PLAIN).put(A, hex("07"));

    assertThat(keyValue(TIMESTAMPED).get(A)).isEqualTo(hex("ffffffffffffffff 07"));
    assertThat(keyValue(HEADERS).get(A)).isEqualTo(hex("00 ffffffffffffffff 07"));
    assertThatThrownBy(() -> keyValue(TIMESTAMPED))
        .isInstanceOf(ProcessorStateException.class)
        .hasMessageContaining("HEADERS KEY_VALUE store, which cannot become");
    assertThat(drain(keyValue(HEADERS).all())).hasSize(1);
  }

  @Test
  void entriesOfTheFirstLayoutAreRead() {
    try (Store raw = Store.open(task.directory.resolve("tegula/s"))) {
      raw.put(hex("004c"), hex("01 0007 53455353494f4e 0005 504c41494e 000000000000ea60 01 01"));
      raw.put(hex("03 00"), bytes("Left by a migration that was cut short."));
      raw.put(hex("0050"), hex("01 0002 696e 00000003 000000000000002a 00"));
      raw.put(hex("01 0000000000000001 61 000000000000ea61 0000000000000002"), bytes("1"));
      raw.put(hex("02 000000000000ea61 0000000000000002 61"), new byte[0]);
    }

    SessionStore<Bytes, byte[]> store =
        open(
            new TegulaStores()
                .sessionStore(
                    new DslSessionParams("s", MINUTE, EmitStrategy.onWindowClose(), PLAIN)));

    assertThat(drain(store.findSessions(0, 70_000))).containsExactly("[a@2/60001]=1");
    assertThat(store.getPosition()).isEqualTo(Position.emptyPosition().withComponent("in", 3, 42));
    store.close();
    try (Store raw = Store.open(task.directory.resolve("tegula/s"))) {
      assertThat(raw.get(hex("03 00"))).isNull();
    }
  }

  @Test
  void theStoresOfAnInstanceShareABudget() {
    StoreConfig configuration = StoreConfig.from(Map.of("tegula.budget.memory", "8M"));
    Options first = configuration.optionsIn(folder.resolve("one/0_0"));

    assertThat(configuration.optionsIn(folder.resolve("one/1_4"))).isEqualTo(first);
    assertThat(configuration.optionsIn(folder.resolve("two/0_0"))).isNotEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "..", "../other", "/other"})
  void aNameThatWouldLeaveTheTasksDirectoryIsRefused(String name) {
    assertThatIllegalArgumentException().isThrownBy(() -> TegulaStores.keyValue(name, PLAIN));
  }

  @ParameterizedTest
  @CsvSource({
    "tegula.strategy, LSM-trie, no key order",
    "tegula.strategy, gear, not on zones",
    "tegula.log.directory, logs, cannot share",
    "tegula.read.only, true, must write",
    "tegula.memtable.sise, 1M, memtable.size",
    "tegula.budget.memory, lots, Give a size",
    "tegula.budget.memroy, 1G, tegula.budget.memory"
  })
  void aConfigurationThatCannotBeHonouredIsRefusedAtStart(String key, String value, String reason) {
    Properties properties = Drivers.properties(folder, TegulaStores.class);
    properties.put("processing.guarantee", "exactly_once_v2");
    properties.put(key, value);
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("in").groupByKey().count();
    task.configs.put(key, value);

    assertThatThrownBy(() -> new TopologyTestDriver(builder.build(), properties).close())
        .hasStackTraceContaining(reason);
    assertThatThrownBy(() -> keyValue(PLAIN))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(key, reason);
  }

  @ParameterizedTest
  @EnumSource
  void streamsLearnsTheRetentionOfWindowsAndSessions(DslStoreFormat format) {
    assertThat(
            WithRetentionPeriod.resolveRetentionPeriod(
                TegulaStores.window("w", MINUTE, MINUTE, false, format).get()))
        .isEqualTo(60_000);
    if (format != TIMESTAMPED) {
      assertThat(
              WithRetentionPeriod.resolveRetentionPeriod(
                  TegulaStores.session("s", MINUTE, format).get()))
          .isEqualTo(60_000);
    }
  }

  @Test
  void onlyTheTimestampedSuppliersMarkTheirStores() {
    assertThat(
            List.of(
                TegulaStores.timestampedKeyValue("s").get(),
                TegulaStores.timestampedWindow("s", MINUTE, MINUTE, false).get()))
        .allMatch(TimestampedBytesStore.class::isInstance);
    assertThat(
            List.of(
                TegulaStores.plainKeyValue("s").get(),
                TegulaStores.plainWindow("s", MINUTE, MINUTE, false).get()))
        .noneMatch(TimestampedBytesStore.class::isInstance);
  }
}
