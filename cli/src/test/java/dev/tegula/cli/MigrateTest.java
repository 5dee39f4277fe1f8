package dev.tegula.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.fusesource.leveldbjni.JniDBFactory;
import org.iq80.leveldb.DB;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.CassandraValueMergeOperator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.TtlDB;

/** {@code tegula migrate}, on databases that RocksDB and LevelDB have written. */
class MigrateTest {
  @TempDir Path folder;
  private Path source;
  private Path target;

  private interface Writes {
    void to(RocksDB database) throws RocksDBException;
  }

  @BeforeEach
  void nameDirectories() {
    RocksDB.loadLibrary();
    source = folder.resolve("rocks");
    target = folder.resolve("store");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private void write(Consumer<org.rocksdb.Options> setup, Writes writes) throws RocksDBException {
    try (org.rocksdb.Options options = new org.rocksdb.Options().setCreateIfMissing(true)) {
      setup.accept(options);
      try (RocksDB database = RocksDB.open(options, source.toString())) {
        writes.to(database);
      }
    }
  }

  private static void flush(RocksDB database) throws RocksDBException {
    try (FlushOptions flush = new FlushOptions()) {
      database.flush(flush);
    }
  }

  private Run migrate(Object... more) {
    return Run.of(Stream.concat(Stream.of("migrate", source, target), Stream.of(more)).toArray());
  }

  private String migrated(Object... more) {
    migrate(more).output();
    return Run.of("scan", target).output();
  }

  private void assertRefused(String... reasons) {
    Run run = migrate();
    assertThat(run.exitCode()).isOne();
    assertThat(run.err()).contains(reasons);
    assertThat(Run.of("scan", target).exitCode()).isOne();
  }

  private Map<String, String> filesOfSource() throws IOException {
    Map<String, String> files = new TreeMap<>();
    for (Path file : MoreFiles.listFiles(source)) {
      files.put(file.toString(), Files.readString(file, ISO_8859_1));
    }
    return files;
  }

  @ParameterizedTest
  @ValueSource(strings = {"adaptive", "lsm-trie"})
  void copiesTablesBlobsAndTheLogOfEveryFamily(String strategy) throws Exception {
    write(
        options -> options.setEnableBlobFiles(true).setMinBlobSize(10),
        database -> {
          try (ColumnFamilyHandle orders =
                  database.createColumnFamily(new ColumnFamilyDescriptor(bytes("orders: é#1")));
              ColumnFamilyHandle empty =
                  database.createColumnFamily(new ColumnFamilyDescriptor(bytes("empty")))) {
            for (int i = 10; i < 100; i++) {
              database.put(bytes("k" + i), bytes("v".repeat(i)));
            }
            flush(database);
            database.deleteRange(bytes("k12"), bytes("k99"));
            database.delete(bytes("k10"));
            database.put(new byte[0], new byte[0]);
            database.put(orders, bytes("a"), bytes("logged"));
            database.delete(empty, bytes("a"));
          }
        });
    Map<String, String> before = filesOfSource();
    assertThat(before.keySet()).anyMatch(name -> name.endsWith(".blob"));
    assertThat(migrated("-o", "strategy=" + strategy).lines())
        .containsExactlyInAnyOrder("\t", "k11\t" + "v".repeat(11), "k99\t" + "v".repeat(99));
    assertThat(filesOfSource()).isEqualTo(before);
    try (Store store = Store.open(target)) {
      assertThat(store.keyspaces()).containsExactlyInAnyOrder("orders: é#1", "empty");
      assertThat(store.keyspace("orders: é#1").get(bytes("a"))).isEqualTo(bytes("logged"));
    }
    assertThat(migrate().err()).contains("holds a store already");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void copiesLevelDb() throws IOException {
    // Each open flushes the log of the one before.
    for (String key : List.of("flushed", "logged")) {
      try (DB database =
          JniDBFactory.factory.open(source.toFile(), new org.iq80.leveldb.Options())) {
        database.put(bytes(key), bytes("v".repeat(3)));
      }
    }
    assertThat(migrated()).isEqualTo("flushed\tvvv\nlogged\tvvv\n");
  }

  @Test
  void findsALogThatIsKeptElsewhere() throws Exception {
    Path log = folder.resolve("the: log");
    write(
        options -> options.setWalDir(log.toString()),
        database -> database.put(bytes("k"), bytes("v")));
    Path moved = Files.move(log, folder.resolve("moved"));
    assertRefused("--wal-dir", log.toString());
    assertThat(migrated("--wal-dir", moved)).isEqualTo("k\tv\n");
    Files.move(moved, log);
    target = folder.resolve("another");
    Path stale = Files.createFile(source.resolve("000001.log"));
    assertRefused("both in", "--wal-dir");
    Files.delete(stale);
    assertThat(migrated()).isEqualTo("k\tv\n");
  }

  private static void mergeThrice(RocksDB database) throws RocksDBException {
    database.merge(bytes("k"), bytes("a"));
    flush(database);
    database.merge(bytes("k"), bytes("b"));
    database.merge(bytes("k"), bytes("c"));
    database.put(bytes("last"), bytes("v"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ",", "|", " ", "", ", ", ":", "#", "\\", "\n", "\t", "\0", "=", ";", "{", "}", "é"
      })
  void appendedOperandsAreJoinedRightlyOrRefused(String delimiter) throws Exception {
    try (StringAppendOperator append =
        delimiter.equals("\0")
            ? new StringAppendOperator('\0')
            : new StringAppendOperator(delimiter)) {
      write(options -> options.setMergeOperator(append), MigrateTest::mergeThrice);
    }
    // RocksDB records no delimiter if it is empty, and these others ambiguously.
    if (List.of("", ";", "{", "}").contains(delimiter)) {
      assertRefused("merge operator");
      return;
    }
    migrate().output();
    try (Store store = Store.open(target)) {
      assertThat(store.get(bytes("k"))).isEqualTo(bytes(String.join(delimiter, "a", "b", "c")));
    }
  }

  @Test
  void aDelimiterThatIsNotTextIsRefused() throws Exception {
    try (StringAppendOperator append = new StringAppendOperator((char) 0xFF)) {
      write(options -> options.setMergeOperator(append), MigrateTest::mergeThrice);
    }
    assertRefused("merge operator");
  }

  @Test
  void countersAreAddedUp() throws Exception {
    byte[] one = {1, 0, 0, 0, 0, 0, 0, 0};
    write(
        options -> options.setMergeOperatorName("uint64add"),
        database -> {
          database.merge(bytes("k"), one);
          database.merge(bytes("k"), one);
        });
    migrate().output();
    assertThat(Run.of("get", target, "--hex", "6b").output()).isEqualTo("0200000000000000\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void operandsOfAnUnknownOperatorAreRefused(boolean flushed) throws Exception {
    try (CassandraValueMergeOperator unknown = new CassandraValueMergeOperator(1)) {
      write(
          options -> options.setMergeOperator(unknown),
          database -> {
            database.merge(bytes("k"), new byte[12]);
            database.put(bytes("later"), bytes("v"));
            if (flushed) {
              flush(database);
            }
          });
    }
    assertRefused("merge operator", "Cassandra", "compactRange");
  }

  @Test
  void anotherComparatorIsRefused() throws Exception {
    write(
        options -> options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR),
        database -> database.put(bytes("k"), bytes("v")));
    assertRefused("ReverseBytewise", "unsigned bytes");
    for (Path file : MoreFiles.listFiles(source)) {
      if (file.toString().contains("OPTIONS-")) {
        Files.delete(file);
      }
    }
    assertRefused("ReverseBytewise", "unsigned bytes");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3600})
  void aTimeToLiveBecomesAnExpiry(int seconds) throws Exception {
    Instant start = Instant.now().minusSeconds(1);
    try (org.rocksdb.Options options = new org.rocksdb.Options().setCreateIfMissing(true);
        TtlDB database = TtlDB.open(options, source.toString(), seconds, false)) {
      database.put(bytes("k"), bytes("v"));
    }
    assertThat(migrated()).isEqualTo("k\tv\n");
    try (Store store = Store.open(target);
        Cursor cursor = store.scan(KeyRange.all())) {
      assertThat(cursor.next()).isTrue();
      if (seconds == 0) {
        assertThat(cursor.expiry()).isEmpty();
      } else {
        assertThat(cursor.expiry().orElseThrow().minusSeconds(seconds))
            .isBetween(start, Instant.now());
      }
    }
  }

  @Test
  void aCopyThatStopsPartWayDoesNotOpen() throws Exception {
    write(
        options -> {},
        database -> {
          database.put(bytes("a"), new byte[100_000]);
          database.put(bytes("b".repeat(70_000)), bytes("v"));
        });
    assertRefused("64 KiB", "unfinished");
    assertThatThrownBy(() -> Store.open(target)).hasMessageContaining("cut short");
  }

  @Test
  void aDamagedTableIsReported() throws Exception {
    write(
        options -> {},
        database -> {
          database.put(bytes("k"), bytes("some value"));
          flush(database);
        });
    Path table =
        Iterables.find(MoreFiles.listFiles(source), file -> file.toString().endsWith(".sst"));
    byte[] content = Files.readAllBytes(table);
    content[15] ^= 1;
    Files.write(table, content);
    assertRefused("checksum");
  }

  @Test
  void everythingElseNamesTheCommand() throws Exception {
    assertRefused("no RocksDB or LevelDB database");
    write(options -> {}, database -> {});
    Map<String, String> before = filesOfSource();
    assertThatThrownBy(() -> Store.open(source)).hasMessageContaining("tegula migrate");
    for (Run run :
        List.of(
            Run.of("scan", source),
            Run.of("put", source, "k", "v"),
            Run.of("compact", source),
            Run.of("salvage", source, target))) {
      assertThat(run.err()).contains("tegula migrate");
    }
    assertThat(filesOfSource()).isEqualTo(before);
  }
}
