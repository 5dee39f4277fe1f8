package dev.tegula.jmh.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static site.ycsb.StringByteIterator.getByteIteratorMap;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.EmbeddedClient;
import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.TegulaClient;
import dev.tegula.ycsb.WriteTotals;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Vector;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDBException;
import site.ycsb.ByteIterator;
import site.ycsb.DBException;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

class RocksDbClientTest {
  @TempDir Path directory;

  private record Transcript(List<Map<String, String>> rows, WriteTotals totals) {}

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void answersAndCountsAsTegulaDoes(String blobs) throws DBException {
    Transcript rocks = exercise(new RocksDbClient(), blobs);
    Transcript tegula = exercise(new TegulaClient(), blobs);

    assertThat(rocks.rows()).hasSize(5 + 9).isEqualTo(tegula.rows());
    long given = rocks.totals().userBytes();
    assertThat(given).isEqualTo(tegula.totals().userBytes());
    // Once to the log, and once to a table or a blob file.
    assertThat((double) rocks.totals().bytesWritten() / given).isBetween(1.95, 2.1);
  }

  @Test
  void concurrentReplacementsAreAllKept() {
    byte[] key = {1};
    try (Engine engine = new RocksDbEngine(new TunedRocksDb(directory, 1 << 20, 0, false))) {
      assertThat(engine.replace(key, old -> old)).isFalse();
      engine.put(key, new byte[Integer.BYTES]);
      Runnable count =
          () -> {
            for (int i = 0; i < 2000; i++) {
              engine.replace(key, RocksDbClientTest::increment);
            }
          };

      Stream.generate(() -> CompletableFuture.runAsync(count, task -> new Thread(task).start()))
          .limit(4)
          .toList()
          .forEach(CompletableFuture::join);

      assertThat(ByteBuffer.wrap(engine.get(key)).getInt()).isEqualTo(8000);
    }
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void settlingEndsWhenUniversalCompactionFindsNothingToMerge(@TempDir Path directory) {
    Peer.Terms terms = new Peer.Terms(64 << 20, 64 << 20, false);
    try (Engine engine = new RocksDbPeer().open("rocksdb-universal", directory, terms)) {
      for (int size = 1_000_000; size >= 1000; size /= 10) {
        engine.put(new byte[] {1, (byte) (size % 251)}, new byte[size]);
        engine.settle();
      }

      assertThat(engine.settle().bytesWritten()).isBetween(2_222_000L, 2_300_000L);
    }
  }

  @Test
  void blobsGoToBlobFilesAndAreCached() throws RocksDBException {
    try (TunedRocksDb rocks = new TunedRocksDb(directory, 1 << 20, 0, true)) {
      rocks.put(new byte[1], new byte[TunedRocksDb.MIN_BLOB_SIZE]);
      rocks.settle();

      assertThat(rocks.get(new byte[1])).hasSize(TunedRocksDb.MIN_BLOB_SIZE);
      assertThat(rocks.db().getLongProperty("rocksdb.num-blob-files")).isOne();
      assertThat(rocks.db().getLongProperty("rocksdb.blob-cache-usage"))
          .isGreaterThanOrEqualTo(TunedRocksDb.MIN_BLOB_SIZE);
    }
  }

  private static byte[] increment(byte[] old) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(ByteBuffer.wrap(old).getInt() + 1).array();
  }

  @SuppressWarnings("JdkObsolete") // YCSB chose Vector.
  private Transcript exercise(EmbeddedClient client, String blobs) throws DBException {
    Properties properties = new Properties();
    properties.setProperty("tegula.dir", directory.resolve(client.getClass().getName()).toString());
    properties.setProperty("rocksdb.blobs", blobs);
    client.setProperties(properties);
    client.init();
    try {
      for (int i = 100; i < 400; i++) {
        for (String table : List.of("t", "u")) {
          client.insert(
              table, "k" + i, getByteIteratorMap(Map.of("a", table + i, "b", "x".repeat(2000))));
        }
      }
      client.update("t", "k392", getByteIteratorMap(Map.of("b", "changed")));
      client.delete("t", "k393");
      assertThat(client.read("t", "k393", null, new HashMap<>())).isSameAs(Status.NOT_FOUND);

      Vector<HashMap<String, ByteIterator>> rows = new Vector<>();
      client.scan("t", "k200", 5, null, rows);
      client.scan("t", "k390", 50, null, rows);
      return new Transcript(
          rows.stream().map(StringByteIterator::getStringMap).toList(), client.settle());
    } finally {
      client.cleanup();
    }
  }
}
