package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.cache.FileCache;
import dev.tegula.internal.cache.TableCache;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Folders;
import dev.tegula.testing.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stores on real files, with a table cache far smaller than they are. */
class TableCacheTest {
  private static final int KEYS = 6000;
  private static final int MAPPINGS = 16;

  @TempDir Path folder;

  private Store open(String... options) {
    TableCache cache = new TableCache(new FileCache(MAPPINGS), new FileCache(MAPPINGS << 10));
    return Stores.open(folder, cache, tiny(options));
  }

  private static byte[] valueOf(int key) {
    return value(key, key % 4 == 0 ? 600 : 60);
  }

  private static void fill(Store store) {
    IntStream.range(0, KEYS).map(i -> i * 7 % KEYS).forEach(i -> store.put(key(i), valueOf(i)));
  }

  private static void scan(Store store, int from, int count) {
    try (Cursor cursor = store.scan(KeyRange.all())) {
      cursor.seek(key(from));
      for (int i = from; i < Math.min(KEYS, from + count); i++) {
        assertThat(cursor.next()).isTrue();
        assertThat(cursor.value()).isEqualTo(valueOf(i));
      }
    }
  }

  @Test
  void getsScansAndCompactionsLeaveNoMoreMappedThanTheCacheHolds() throws IOException {
    assumeTrue(Usage.isKnown());
    try (Store store = open("values.threshold", "512", "values.segment", "64K")) {
      fill(store);
      store.compact();
      IntStream.range(0, KEYS).forEach(i -> assertThat(store.get(key(i))).isEqualTo(valueOf(i)));
      IntStream.range(0, 60).forEach(i -> scan(store, 100 * i, 10));
      scan(store, 0, KEYS);
      store.verify();
      store.awaitIdle();

      assertThat(Folders.files(folder, ".table")).hasSizeGreaterThan(2 * MAPPINGS);
      assertThat(Usage.of(folder).mappings()).isBetween(MAPPINGS / 2L, (long) MAPPINGS);
    }
    assertThat(Usage.of(folder)).isEqualTo(new Usage(0, 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mapped", "positional"})
  void readersRaceWithEvictionAndCompaction(String mode) {
    try (Store store =
        open("read.mode", mode, "values.threshold", "512", "values.segment", "64K")) {
      fill(store);
      Executor threads = task -> new Thread(task).start();
      CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> fill(store), threads);
      IntFunction<Runnable> reader =
          seed ->
              () -> {
                Random random = new Random(seed);
                do {
                  int i = random.nextInt(KEYS);
                  assertThat(store.get(key(i))).isEqualTo(valueOf(i));
                  scan(store, i, 20);
                } while (!writer.isDone());
              };
      CompletableFuture.allOf(
              writer,
              CompletableFuture.runAsync(reader.apply(1), threads),
              CompletableFuture.runAsync(reader.apply(2), threads))
          .join();
    }
  }

  /** The WAL deletes a flushed segment if its blob file has been collected in the meantime. */
  @Test
  void theWalCannotDeleteABlobFileThatIsNotOpen() {
    try (Storage storage = Storage.directory(folder)) {
      storage.lock();
      storage.create(FileNames.PLAIN.log(1), new Placement.Values()).close();
      WalFiles segments = new WalFiles(storage, 0, FileNames.PLAIN);
      BlobFile blobs =
          new BlobFiles(storage, segments, ReadSettings.plain(true))
              .file(new BlobFileMetadata(true, 1, 100, 1, 1, 0, 0));

      segments.delete(1);
      assertThat(segments.present()).containsExactly(1L);
      blobs.close();
      assertThat(segments.present()).isEmpty();
    }
  }
}
