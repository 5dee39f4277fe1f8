package dev.tegula.kafka;

import static dev.tegula.kafka.Drivers.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tegula.testing.NoLeaks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What readers see of the writes that a store holds back under {@code
 * enable.transactional.statestores}.
 */
@ExtendWith(NoLeaks.class)
class TransactionalTest {
  private static final TopicPartition LOG = new TopicPartition("log", 3);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @TempDir Path folder;
  private Task task;
  private KeyValueStore<Bytes, byte[]> store;

  @BeforeEach
  void commitTwoEntries() {
    task = new Task(folder.resolve("0_3"));
    task.configs.put("processing.guarantee", "exactly_once_v2");
    task.configs.put("enable.transactional.statestores", "true");
    store = task.init(TegulaStores.plainKeyValue("s").get());
    task.offset = 1;
    put("a", "1");
    put("c", "1");
    store.commit(Map.of(LOG, 1L));
    task.offset = 2;
  }

  @AfterEach
  void close() {
    store.close();
  }

  private static Bytes key(String text) {
    return Bytes.wrap(text.getBytes(UTF_8));
  }

  private void put(String key, String value) {
    store.put(key(key), value == null ? null : value.getBytes(UTF_8));
  }

  @Test
  void committedReadsSeeWritesOnlyAfterTheCommit() {
    put("a", null);
    put("b", "2");
    assertThat(store.approximateNumUncommittedBytes()).isPositive();
    assertThat(drain(store.all())).containsExactly("b=2", "c=1");
    assertThat(drain(store.readOnly(READ_COMMITTED).all())).containsExactly("a=1", "c=1");
    assertThat(store.readOnly(READ_COMMITTED).get(key("b"))).isNull();
    assertThat(ask(READ_COMMITTED)).isEqualTo("1 at 1");
    assertThat(ask(IsolationLevel.READ_UNCOMMITTED)).isEqualTo("none at 2");
    store.commit(Map.of(LOG, 3L));
    assertThat(store.approximateNumUncommittedBytes()).isZero();
    assertThat(ask(READ_COMMITTED)).isEqualTo("none at 2");
  }

  private String ask(IsolationLevel isolation) {
    QueryResult<byte[]> result =
        store.query(
            KeyQuery.withKey(key("a")),
            PositionBound.unbounded(),
            new QueryConfig(false, isolation));
    String value = result.getResult() == null ? "none" : new String(result.getResult(), UTF_8);
    return value + " at " + result.getPosition().getPartitionPositions("in").get(3);
  }

  @Test
  void anIteratorKeepsItsMomentThroughWritesAndACommit() {
    put("b", "2");
    KeyValueIterator<Bytes, byte[]> rows = store.reverseAll();
    put("b", "3");
    put("c", null);
    put("d", "3");
    store.commit(Map.of(LOG, 5L));
    put("a", "4");
    assertThat(drain(rows)).containsExactly("c=1", "b=2", "a=1");
  }

  @Test
  void anAbortLeavesThePositionOfTheLastCommit() {
    put("a", "2");
    task.init(store);
    assertThat(ask(IsolationLevel.READ_UNCOMMITTED)).isEqualTo("1 at 1");
  }

  @Test
  void aKeyThatIsTooLongFailsBeforeTheCommit() {
    assertThatIllegalArgumentException().isThrownBy(() -> put("k".repeat(70_000), "2"));
    store.commit(Map.of(LOG, 2L));
    assertThat(drain(store.all())).containsExactly("a=1", "c=1");
  }

  @Test
  void aRestoreReplacesWhatWasNeverCommitted() {
    put("a", "written on closing");
    task.restore(List.of(KeyValue.pair(key("a").get(), key("2").get())));
    store.commit(Map.of(LOG, 2L));
    assertThat(drain(store.all())).containsExactly("a=2", "c=1");
  }

  @Test
  void aGlobalStoreHoldsNothingBack() {
    task.id = new TaskId(-1, -1);
    task.init(store);
    put("b", "2");
    assertThat(store.approximateNumUncommittedBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSegmentExpiresOnlyIfItsTransactionCommits(boolean commits) {
    SessionStore<Bytes, byte[]> sessions =
        task.init(
            new TegulaStores()
                .sessionStore(
                    new DslSessionParams(
                        "x", MINUTE, EmitStrategy.onWindowClose(), DslStoreFormat.PLAIN))
                .get());
    try {
      sessions.put(new Windowed<>(key("a"), new SessionWindow(1, 2)), key("1").get());
      sessions.commit(Map.of(LOG, 1L));
      sessions.put(new Windowed<>(key("b"), new SessionWindow(900_000, 900_000)), key("2").get());
      assertThat(drain(sessions.findSessions(0, 999_999))).containsExactly("[b@900000/900000]=2");
      if (commits) {
        sessions.commit(Map.of(LOG, 2L));
      }
      task.init(sessions);
      assertThat(drain(sessions.findSessions(0, 999_999)))
          .containsExactly(commits ? "[b@900000/900000]=2" : "[a@1/2]=1");
    } finally {
      sessions.close();
    }
  }
}
