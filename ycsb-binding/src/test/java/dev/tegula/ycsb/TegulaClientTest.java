package dev.tegula.ycsb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static site.ycsb.StringByteIterator.getByteIteratorMap;
import static site.ycsb.StringByteIterator.getStringMap;

import dev.tegula.Store;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import site.ycsb.ByteIterator;
import site.ycsb.DBException;
import site.ycsb.Status;

class TegulaClientTest {
  private static final String TABLE = "usertable";

  @TempDir Path directory;
  private final List<TegulaClient> clients = new ArrayList<>();
  private TegulaClient client;

  @BeforeEach
  void connect() throws DBException {
    client = newClient();
  }

  @AfterEach
  void disconnect() throws DBException {
    for (TegulaClient each : clients) {
      each.cleanup();
    }
  }

  @Test
  void readReturnsEveryFieldOrThoseAskedFor() {
    insert(TABLE, "key", Map.of("a", "1", "b", "", "c", "3"));

    assertThat(read(client, null)).isEqualTo(Map.of("a", "1", "b", "", "c", "3"));
    assertThat(read(client, Set.of("c", "absent"))).isEqualTo(Map.of("c", "3"));
  }

  @Test
  @SuppressWarnings("JdkObsolete") // YCSB chose Vector.
  void aScanIsNotImplementedUnderAStrategyWithNoOrder() throws DBException {
    TegulaClient hashed = new TegulaClient();
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            TegulaClient.DIRECTORY,
            directory.resolve("trie").toString(),
            "tegula.strategy",
            "lsm-trie"));
    hashed.setProperties(properties);
    hashed.init();
    clients.add(hashed);
    assertThat(hashed.scan(TABLE, "key", 1, null, new Vector<>())).isSameAs(Status.NOT_IMPLEMENTED);
  }

  @Test
  void updateKeepsTheOtherFields() {
    insert(TABLE, "key", Map.of("a", "1", "b", "2"));

    assertThat(update(client, Map.of("b", "longer", "c", "new"))).isSameAs(Status.OK);

    assertThat(read(client, null)).isEqualTo(Map.of("a", "1", "b", "longer", "c", "new"));
  }

  @Test
  void aDeletedRecordIsNeitherReadNorRevivedByAnUpdate() {
    insert(TABLE, "key", Map.of("a", "1"));

    assertThat(client.delete(TABLE, "key")).isSameAs(Status.OK);

    assertThat(update(client, Map.of("a", "2"))).isSameAs(Status.NOT_FOUND);
    assertThat(client.read(TABLE, "key", null, new HashMap<>())).isSameAs(Status.NOT_FOUND);
  }

  @Test
  void concurrentUpdatesOfOneRecordAreAllKept() throws DBException {
    insert(TABLE, "key", Map.of());
    List<CompletableFuture<Void>> writers = new ArrayList<>();
    for (String field : List.of("a", "b", "c", "d")) {
      TegulaClient writer = newClient();
      writers.add(
          CompletableFuture.runAsync(
              () -> countUp(writer, field), task -> new Thread(task).start()));
    }
    writers.forEach(CompletableFuture::join);

    assertThat(read(client, null).values()).containsExactly("2000", "2000", "2000", "2000");
  }

  @Test
  void scanStartsAtItsKeyAndStopsAtItsCount() {
    for (String key : List.of("d", "b", "e", "a")) {
      insert(TABLE, key, Map.of("id", key, "other", "x"));
    }

    assertThat(scan(TABLE, "b", 2)).containsExactly("b", "d");
    assertThat(scan(TABLE, "c", 9)).containsExactly("d", "e");
    assertThat(scan(TABLE, "f", 9)).isEmpty();
    assertThat(scan(TABLE, "a", 0)).isEmpty();
  }

  @Test
  void tablesStayApartWhateverTheirNames() {
    List<String> tables = List.of("", "t", "t\0", "t:", "ta", "tþ", "tÿ", "瓦", "t".repeat(300));
    List<String> keys = List.of("", "\0", "a", "ÿ");
    for (String table : tables) {
      keys.forEach(
          key -> insert(table, key, Map.of("id", tables.indexOf(table) + ":" + keys.indexOf(key))));
    }

    for (String table : tables) {
      assertThat(scan(table, "", 99))
          .isEqualTo(
              keys.stream().map(key -> tables.indexOf(table) + ":" + keys.indexOf(key)).toList());
    }
  }

  @Test
  void theStoreStaysOpenUntilItsLastClientLeaves() throws DBException {
    TegulaClient other = newClient(Map.of("tegula.dir", directory + "/./store/"));
    insert(TABLE, "key", Map.of("a", "1"));

    client.cleanup();
    client.cleanup();
    assertThat(update(other, Map.of("a", "2"))).isSameAs(Status.OK);
    other.cleanup();

    Store.open(directory.resolve("store")).close(); // Refused if it were still locked.
    assertThat(read(newClient(), null)).isEqualTo(Map.of("a", "2"));
  }

  @Test
  void directoriesStayApart() throws DBException {
    insert(TABLE, "key", Map.of("a", "1"));

    TegulaClient other = newClient(Map.of("tegula.dir", directory.resolve("other").toString()));

    assertThat(other.read(TABLE, "key", null, new HashMap<>())).isSameAs(Status.NOT_FOUND);
  }

  @Test
  void aFailedInsertReportsItsCauseAndCanBeRetriedWithTheSameValues() {
    Map<String, ByteIterator> values = getByteIteratorMap(Map.of("a", "whole"));
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream err = System.err;
    System.setErr(new PrintStream(printed, true, StandardCharsets.UTF_8));
    try {
      assertThat(client.insert("t".repeat(70_000), "key", values)).isSameAs(Status.ERROR);
    } finally {
      System.setErr(err);
    }

    assertThat(printed.toString(StandardCharsets.UTF_8)).containsPattern("insert key: .*key");
    assertThat(client.insert(TABLE, "key", values)).isSameAs(Status.OK);
    assertThat(read(client, null)).isEqualTo(Map.of("a", "whole"));
  }

  @Test
  void settlingReportsWhatWasGivenAndWritten() {
    insert("t", "key", Map.of("a", "v".repeat(100)));

    WriteTotals totals = client.settle();

    assertThat(totals.userBytes()).isEqualTo(5 + 103);
    assertThat(totals.bytesWritten()).isGreaterThanOrEqualTo(2 * totals.userBytes());
  }

  @Test
  void badPropertiesAreRefusedByName() {
    assertThatThrownBy(() -> newClient(Map.of()))
        .isInstanceOf(DBException.class)
        .hasMessageContaining("-p tegula.dir=");
    String other = directory.resolve("other").toString();
    assertThatThrownBy(() -> newClient(Map.of("tegula.dir", other, "tegula.memtabel.size", "1M")))
        .isInstanceOf(DBException.class)
        .hasMessageContaining("memtabel.size");
  }

  /** Fails as soon as another thread's update undoes one of this thread's. */
  private static void countUp(TegulaClient writer, String field) {
    for (int i = 1; i <= 2000; i++) {
      update(writer, Map.of(field, Integer.toString(i)));
      assertThat(read(writer, null)).containsEntry(field, Integer.toString(i));
    }
  }

  private TegulaClient newClient() throws DBException {
    return newClient(Map.of("tegula.dir", directory.resolve("store").toString()));
  }

  private TegulaClient newClient(Map<String, String> settings) throws DBException {
    Properties properties = new Properties();
    properties.putAll(settings);
    TegulaClient created = new TegulaClient();
    created.setProperties(properties);
    created.init();
    clients.add(created);
    return created;
  }

  private void insert(String table, String key, Map<String, String> fields) {
    assertThat(client.insert(table, key, getByteIteratorMap(fields))).isSameAs(Status.OK);
  }

  private static Status update(TegulaClient writer, Map<String, String> fields) {
    return writer.update(TABLE, "key", getByteIteratorMap(fields));
  }

  private static Map<String, String> read(TegulaClient reader, Set<String> fields) {
    Map<String, ByteIterator> result = new HashMap<>();
    assertThat(reader.read(TABLE, "key", fields, result)).isSameAs(Status.OK);
    return getStringMap(result);
  }

  @SuppressWarnings("JdkObsolete") // YCSB chose Vector.
  private List<String> scan(String table, String start, int count) {
    Vector<HashMap<String, ByteIterator>> rows = new Vector<>();
    assertThat(client.scan(table, start, count, Set.of("id"), rows)).isSameAs(Status.OK);
    assertThat(rows).allSatisfy(row -> assertThat(row).containsOnlyKeys("id"));
    return rows.stream().map(row -> row.get("id").toString()).toList();
  }
}
