package dev.tegula.kafka;

import static dev.tegula.kafka.Drivers.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.Store;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The changelog offsets that a store reports, under exactly-once, after each way of stopping. */
@ExtendWith(NoLeaks.class)
class OffsetsTest {
  private static final TopicPartition LOG = new TopicPartition("log", 3);
  private static final TopicPartition OTHER = new TopicPartition("log", 4);

  @TempDir Path folder;
  private Task task;
  private KeyValueStore<Bytes, byte[]> store;

  @BeforeEach
  void commitOneEntry() {
    task = new Task(folder.resolve("0_3"));
    task.configs.put("processing.guarantee", "exactly_once_v2");
    store = task.init(TegulaStores.keyValue("s", PLAIN).get());
    put("committed");
    store.commit(Map.of(LOG, 7L));
  }

  @AfterEach
  void close() {
    store.close();
  }

  private void put(String key) {
    store.put(Bytes.wrap(key.getBytes(UTF_8)), new byte[] {'1'});
  }

  private void restart() {
    restartAs(PLAIN);
  }

  private void restartAs(DslStoreFormat format) {
    store.close();
    store = task.init(TegulaStores.keyValue("s", format).get());
  }

  private void killAndRestart() throws IOException {
    Task next = new Task(Folders.copy(task.directory, folder.resolve("killed")));
    next.configs.putAll(task.configs);
    task = next;
    restart();
  }

  @Test
  void commitsChangeOnlyThePartitionsThatTheyName() {
    store.commit(Map.of(OTHER, -4L));
    restart();
    assertThat(store.committedOffset(LOG)).isEqualTo(7);
    assertThat(store.committedOffset(OTHER)).isEqualTo(-4);

    store.commit(Collections.singletonMap(OTHER, null));
    restart();
    assertThat(store.committedOffset(LOG)).isEqualTo(7);
    assertThat(store.committedOffset(OTHER)).isNull();
  }

  @Test
  void anEmptyCommitClearsTheOffsets() {
    store.commit(Map.of());
    restart();

    assertThat(store.committedOffset(LOG)).isNull();
    assertThat(drain(store.all())).containsExactly("committed=1");
  }

  @Test
  void aKillDiscardsTheStoreOnce() throws IOException {
    put("aborted");
    killAndRestart();

    // Streams does not wipe a global store, and goes on to restore it.
    assertThat(store.committedOffset(LOG)).isNull();
    assertThat(drain(store.all())).isEmpty();
    put("restored");
    store.commit(Map.of(LOG, 8L));
    restart();
    assertThat(store.committedOffset(LOG)).isEqualTo(8);
    assertThat(drain(store.all())).containsExactly("restored=1");
  }

  @Test
  void aCloseWithUncommittedWritesIsUnclean() {
    put("aborted");
    restart();

    assertThat(store.committedOffset(LOG)).isNull();
  }

  @Test
  void aLaterCommitAndCloseDoNotHideAKill() throws IOException {
    put("aborted");
    killAndRestart();
    store.commit(Map.of(LOG, -4L));
    restart();

    assertThat(store.committedOffset(LOG)).isNull();
    assertThat(drain(store.all())).isEmpty();
  }

  @Test
  void aStoreWithoutAChangelogKeepsItsEntriesAfterAKill() throws IOException {
    store.commit(Map.of());
    killAndRestart();

    assertThat(drain(store.all())).containsExactly("committed=1");
  }

  @Test
  void aStandbyMayCloseWithoutCommittingWhatItRestored() {
    task.restore(List.of(KeyValue.pair(new byte[] {'r'}, new byte[] {'1'})));
    restart();

    assertThat(store.committedOffset(LOG)).isEqualTo(7);
  }

  @Test
  void atLeastOnceResumesFromTheLastCommitAfterAKill() throws IOException {
    task.configs.put("processing.guarantee", "at_least_once");
    restart();
    put("later");
    killAndRestart();

    assertThat(store.committedOffset(LOG)).isEqualTo(7);
    assertThat(drain(store.all())).containsExactly("committed=1", "later=1");
  }

  @Test
  void offsetsOutlastAMigrationAndARefusedOne() {
    restartAs(HEADERS);
    assertThatThrownBy(this::restart).isInstanceOf(ProcessorStateException.class);
    restartAs(HEADERS);

    assertThat(store.committedOffset(LOG)).isEqualTo(7);
  }

  @Test
  void noKeyOfAUserReachesTheMetadata() {
    for (byte[] key : List.of(Checkpoint.KEY, StoreSchema.KEY, Positions.KEY, new byte[0])) {
      assertThat(store.get(Bytes.wrap(key))).isNull();
      store.put(Bytes.wrap(key), new byte[] {'1'});
    }
    store.commit(Map.of(LOG, 8L));
    restart();

    assertThat(store.committedOffset(LOG)).isEqualTo(8);
    assertThat(drain(store.all()))
        .containsExactly("=1", "\\x00L=1", "\\x00O=1", "\\x00P=1", "committed=1");
  }

  @Test
  void offsetsFromTheCheckpointFileOfATaskAreIgnored() throws IOException {
    Path file = Files.writeString(task.directory.resolve(".checkpoint"), "0\n1\nlog 3 99\n");
    restart();
    store.commit(Map.of(LOG, 99L));
    Files.delete(file);
    assertThat(store.committedOffset(LOG)).isEqualTo(7);

    store.commit(Map.of(LOG, 8L));
    assertThat(store.committedOffset(LOG)).isEqualTo(8);
  }

  private BackingStore openUnderAnOlderKafka() {
    store.close();
    StoreSchema schema = new StoreSchema(StoreSchema.Kind.KEY_VALUE, ValueFormat.PLAIN, 0, false);
    return new BackingStore(
        "s",
        Store.open(task.directory.resolve("tegula/s")),
        schema,
        task.context(),
        new CommitMode(true, false, true));
  }

  /**
   * Leaves a store as a Kafka before 4.3 would, with one more entry, and returns its checkpoint
   * file.
   */
  private Path writeUnderAnOlderKafka(boolean committed) throws IOException {
    try (BackingStore older = openUnderAnOlderKafka()) {
      older.put("older".getBytes(UTF_8), new byte[] {'1'});
      if (committed) {
        older.flush();
      }
    }
    return Files.writeString(task.directory.resolve(".checkpoint"), "0\n1\nlog 3 99\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOlderKafkaKeepsItsCheckpointFileOnlyAfterACleanClose(boolean committed)
      throws IOException {
    Path file = writeUnderAnOlderKafka(committed);
    openUnderAnOlderKafka().close();
    assertThat(Files.exists(file)).isEqualTo(committed);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUpgradeOfKafkaTakesOverTheCheckpointFile(boolean transactional) throws IOException {
    Path file = writeUnderAnOlderKafka(true);
    task.configs.put("enable.transactional.statestores", transactional);
    restart();
    store.commit(Map.of(LOG, 99L));
    Files.delete(file);
    restart();
    assertThat(store.committedOffset(LOG)).isEqualTo(99);
    assertThat(drain(store.all())).containsExactly("committed=1", "older=1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUpgradeOfKafkaAfterAKillDiscardsTheStore(boolean transactional) throws IOException {
    Path file = writeUnderAnOlderKafka(false);
    task.configs.put("enable.transactional.statestores", transactional);
    restart();
    store.commit(Map.of(LOG, 99L));
    Files.delete(file);
    assertThat(store.committedOffset(LOG)).isNull();
    assertThat(drain(store.all())).isEmpty();
  }

  private void restartAsTransactional() {
    task.configs.put("enable.transactional.statestores", true);
    restart();
  }

  @Test
  void aTransactionalStoreLosesOnlyTheOpenTransaction() throws IOException {
    restartAsTransactional();
    put("later");
    store.commit(Map.of(LOG, 8L));
    put("aborted");
    killAndRestart();
    put("aborted too");
    restart();
    assertThat(store.committedOffset(LOG)).isEqualTo(8);
    assertThat(drain(store.all())).containsExactly("committed=1", "later=1");
  }

  @Test
  void turningTransactionsOnDoesNotHideAKill() {
    put("aborted");
    restartAsTransactional();
    restart();
    assertThat(store.committedOffset(LOG)).isNull();
    assertThat(drain(store.all())).isEmpty();
  }

  @Test
  void aTransactionalStoreThatWasCommittedAsCorruptIsDiscarded() throws IOException {
    restartAsTransactional();
    put("aborted");
    store.commit(Map.of());
    killAndRestart();
    assertThat(store.committedOffset(LOG)).isNull();
    assertThat(drain(store.all())).isEmpty();
  }

  @Test
  void aDiscardedStoreForgetsItsPosition() {
    task.offset = 5;
    put("aborted");
    restart();
    assertThat(store.committedOffset(LOG)).isNull();
    assertThat(store.getPosition().isEmpty()).isTrue();
    restart();
    assertThat(store.getPosition().isEmpty()).isTrue();
  }

  @Test
  void aNewStoreDeletesTheCheckpointFileOnlyIfItReplacesOne() throws IOException {
    TaskDirectory directory = new TaskDirectory(task.directory, false);
    Files.writeString(directory.checkpoint(), "0\n1\napp-old-changelog 3 99\n");
    directory.forgetOffsetsOfPredecessor("new");
    assertThat(directory.checkpoint()).exists();
    directory.forgetOffsetsOfPredecessor("old");
    assertThat(directory.checkpoint()).doesNotExist();
  }
}
