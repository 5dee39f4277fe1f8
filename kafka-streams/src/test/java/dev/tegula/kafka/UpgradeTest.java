package dev.tegula.kafka;

import static dev.tegula.kafka.Drivers.drain;
import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Store;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens stores, with their checkpoint files, as release 0.1 left them on a real broker. It wrote
 * those in {@code processed} from input records, and those in {@code restored} from changelogs.
 * They are never rewritten.
 */
@ExtendWith(NoLeaks.class)
class UpgradeTest {
  private static final Path RELEASED = Path.of("src/test/resources/released/0.1");
  private static final Duration RETENTION = Duration.ofMinutes(10);
  private static final String VALUES = "plain-values";
  private static final String SESSIONS = "headers-sessions";

  @TempDir Path folder;
  private Task task;
  private StateStore store;

  @AfterEach
  void close() {
    store.close();
  }

  private void copy(String directory) throws IOException {
    task = new Task(Folders.copy(RELEASED.resolve(directory), folder));
    task.configs.put("processing.guarantee", "exactly_once_v2");
  }

  private void open(String name) {
    StoreSupplier<?> supplier =
        switch (name) {
          case VALUES -> TegulaStores.keyValue(name, PLAIN);
          case "headers-values", "global" -> TegulaStores.keyValue(name, HEADERS);
          case "timestamped-windows" ->
              TegulaStores.window(name, RETENTION, Duration.ofSeconds(30), false, TIMESTAMPED);
          case "plain-sessions" -> TegulaStores.session(name, RETENTION, PLAIN);
          default -> TegulaStores.session(name, RETENTION, HEADERS);
        };
    store = task.init(supplier.get());
  }

  private Long offset() {
    String topic = "tegula-headers-at_least_once-" + store.name() + "-changelog";
    return store.committedOffset(new TopicPartition(topic, 0));
  }

  private List<String> sessions() {
    return drain(((SessionStore<?, ?>) store).findSessions(0, Long.MAX_VALUE));
  }

  private Path checkpointFile(String name) {
    return folder.resolve(".checkpoint_" + name);
  }

  private Store raw(String name) {
    return Store.open(folder.resolve("tegula").resolve(name));
  }

  /** Returns all but the metadata of a closed store. */
  private List<String> rows(String name) {
    List<String> rows = new ArrayList<>();
    try (Store raw = raw(name);
        Cursor cursor = raw.scan(KeyRange.between(new byte[] {1}, new byte[] {5}))) {
      while (cursor.next()) {
        rows.add(Bytes.wrap(cursor.key()) + "=" + Bytes.wrap(cursor.value()));
      }
    }
    return rows;
  }

  @ParameterizedTest
  @CsvSource({
    "processed, plain-values, 19",
    "processed, timestamped-windows, 19",
    "processed, headers-sessions, 19",
    "restored, headers-values, 39",
    "restored, plain-sessions, 39"
  })
  void aStoreKeepsItsEntriesAndTakesOverItsOffset(String directory, String name, long offset)
      throws IOException {
    copy(directory);
    List<String> before = rows(name);

    for (int start = 0; start < 2; start++) {
      open(name);
      assertThat(offset()).isEqualTo(offset);
      assertThat(checkpointFile(name)).doesNotExist();
      store.close();
      assertThat(rows(name)).isNotEmpty().isEqualTo(before);
    }
  }

  @Test
  void aGlobalStoreTakesOverTheOffsetOfEachPartition() throws IOException {
    copy("processed");
    task.id = new TaskId(-1, -1);
    open("global");

    assertThat(store.committedOffset(new TopicPartition("global", 0))).isEqualTo(9);
    assertThat(store.committedOffset(new TopicPartition("global", 1))).isEqualTo(11);
    assertThat(drain(((KeyValueStore<?, ?>) store).all())).hasSize(5);
  }

  @Test
  void misrestoredSessionsAreRestoredAgain() throws IOException {
    copy("restored");
    open(SESSIONS);

    assertThat(offset()).isEqualTo(-4);
    assertThat(sessions()).isEmpty();
  }

  /** The session is from 0x10 to 0x20, and a value starts with the length of its headers. */
  @ParameterizedTest
  @CsvSource({
    "00 0000000000000010 31, -4",
    "04 0000 0000000000000020, -4",
    "00 0000018000000000 31, -4",
    "00 000000000000000f, 19",
    "00 0000000000000021, 19",
    "00 00000000000010, 19"
  })
  void aPayloadThatStartsWithATimestampIsSuspect(String value, long offset) throws IOException {
    copy("processed");
    HexFormat hex = HexFormat.of();
    try (Store raw = raw(SESSIONS)) {
      raw.put(
          hex.parseHex("01" + "0000000000000000" + "61" + "0000000000000020" + "0000000000000010"),
          hex.parseHex(value.replace(" ", "")));
    }
    open(SESSIONS);

    assertThat(offset()).isEqualTo(offset);
  }

  @Test
  void sessionsThatAreEmptiedLoseTheirPosition() throws IOException {
    copy("restored");
    try (Store raw = raw(SESSIONS)) {
      raw.put(Positions.KEY, Positions.encode(Position.emptyPosition().withComponent("in", 3, 5)));
    }
    open(SESSIONS);

    assertThat(store.getPosition()).isEqualTo(Position.emptyPosition());
  }

  @Test
  void suspectSessionsAreKeptInAGlobalStore() throws IOException {
    copy("restored");
    task.id = new TaskId(-1, -1);
    open(SESSIONS);

    assertThat(offset()).isEqualTo(39);
    assertThat(sessions()).hasSize(40);
  }

  @Test
  void suspectSessionsAreKeptIfTheyMayHaveNoChangelog() throws IOException {
    copy("restored");
    Files.delete(checkpointFile(SESSIONS));
    open(SESSIONS);

    assertThat(sessions()).hasSize(40);
  }

  @Test
  void aStoreThatWasKilledIsDiscarded() throws IOException {
    copy("processed");
    Files.delete(checkpointFile(VALUES));
    open(VALUES);

    assertThat(offset()).isNull();
    assertThat(drain(((KeyValueStore<?, ?>) store).all())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1\n1\nt 0 5\n", "0\n2\nt 0 5\n", "0\n1\nt 0\n", "0\n1\nt 0 -5\n"})
  void aMalformedCheckpointFileGivesNoOffset(String text) throws IOException {
    copy("processed");
    Files.writeString(checkpointFile(VALUES), text);
    open(VALUES);

    assertThat(store.committedOffset(new TopicPartition("t", 0))).isNull();
  }

  @Test
  void aCheckpointFileThatComesBackAfterAPowerCutIsIgnored() throws IOException {
    copy("processed");
    byte[] file = Files.readAllBytes(checkpointFile(VALUES));
    open(VALUES);
    store.commit(Map.of());
    store.close();
    Files.write(checkpointFile(VALUES), file);
    open(VALUES);

    assertThat(offset()).isNull();
  }

  @Test
  void aCheckpointFileWithoutItsStoreIsIgnored() throws IOException {
    copy("processed");
    MoreFiles.deleteRecursively(folder.resolve("tegula"), RecursiveDeleteOption.ALLOW_INSECURE);

    for (int start = 0; start < 2; start++) {
      open(VALUES);
      assertThat(offset()).isNull();
      store.close();
    }
  }
}
