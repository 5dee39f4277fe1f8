package dev.tegula;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.text;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.testing.Threads;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link Store#follow} promises, beyond the histories that every strategy's suite follows. */
@ExtendWith(NoLeaks.class)
class FollowerTest {
  @TempDir Path folder;

  private static void write(Keyspace keyspace, int round) {
    IntStream.range(0, 2000)
        .forEach(i -> keyspace.put(key(i), value(round, i % 50 == 0 ? 5000 : 50)));
  }

  private static void assertRound(StoreReader reader, int round) {
    IntStream.range(0, 2000)
        .forEach(
            i -> assertThat(reader.get(key(i))).isEqualTo(value(round, i % 50 == 0 ? 5000 : 50)));
  }

  /**
   * Returns the files of the folder that this process has open or mapped, though they have been
   * deleted.
   */
  private List<String> deletedFiles() throws IOException {
    List<String> held = new ArrayList<>(Files.readAllLines(Path.of("/proc/self/maps")));
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        held.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException closed) {
        // It was that of the listing.
      }
    }
    return held.stream()
        .filter(file -> file.contains(folder.toString()) && file.endsWith("(deleted)"))
        .toList();
  }

  @Test
  void keepsDeletedFilesUntilNoReaderNeedsThem() throws IOException {
    assumeTrue(Files.isDirectory(Path.of("/proc/self/fd")));
    try (Store writer = Store.open(folder, tiny())) {
      write(writer, 1);
      try (Store follower = Store.follow(folder)) {
        write(writer, 2);
        writer.compact();
        assertRound(follower, 1);

        try (Snapshot snapshot = follower.snapshot();
            Cursor cursor = follower.scan(KeyRange.all())) {
          follower.refresh();
          assertRound(follower, 2);
          assertRound(snapshot, 1);
          assertThat(cursor.stream().map(Map.Entry::getValue))
              .hasSize(2000)
              .allMatch(found -> Arrays.equals(found, value(1, found.length)));
          assertThat(deletedFiles()).isNotEmpty();
        }
        writer.awaitIdle();
        follower.refresh();
        assertThat(deletedFiles()).isEmpty();
        assertThat(follower.stats().memtableBytes()).isZero();
      }
    }
  }

  @Test
  void changesNoFileAndLetsAWriterOpen() throws IOException {
    Path copy = folder.resolve("copy");
    try (Store writer = Store.open(folder.resolve("store"), tiny())) {
      write(writer, 1);
      writer.checkpoint(copy);
    }
    Files.delete(copy.resolve("tegula.lock"));
    Map<Path, FileTime> before = times(copy);
    try (Store follower = Store.follow(copy)) {
      assertRound(follower, 1);
      follower.refresh();
      follower.verify();
      assertThatIllegalStateException()
          .isThrownBy(() -> follower.put(key(1), key(1)))
          .withMessageContaining("Store.follow");
      assertThatIllegalArgumentException().isThrownBy(() -> follower.keyspace("new"));
      assertThat(times(copy)).isEqualTo(before);

      try (Store writer = Store.open(copy)) {
        write(writer.keyspace("new"), 2);
      }
      follower.refresh();
      assertRound(follower.keyspace("new"), 2);
    }
  }

  private static Map<Path, FileTime> times(Path directory) throws IOException {
    Map<Path, FileTime> times = new TreeMap<>();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.toList()) {
        times.put(file, Files.getLastModifiedTime(file));
      }
    }
    return times;
  }

  @Test
  void readersBesideARefreshSeeWholeBatchesAndNeverGoBack() {
    try (Store writer = Store.open(folder, tiny());
        Store follower = followWithKeyspace(writer)) {
      Keyspace written = writer.keyspace("other");
      Keyspace other = follower.keyspace("other");
      long batches = 20_000;
      Threads.race(
          4,
          thread -> {
            for (long last = 0; last < batches; ) {
              if (thread == 0) {
                writer.write(
                    new WriteBatch()
                        .put(key(0), encode(++last))
                        .put(written, key(0), encode(last)));
              } else if (thread == 1) {
                follower.refresh();
                last = decode(follower.get(key(0)));
              } else if (thread == 2) {
                long now = decode((last % 2 == 0 ? other : follower).get(key(0)));
                assertThat(now).isGreaterThanOrEqualTo(last);
                last = now;
              } else {
                try (Snapshot snapshot = follower.snapshot()) {
                  last = decode(snapshot.get(key(0)));
                  assertThat(decode(snapshot.in(other).get(key(0)))).isEqualTo(last);
                }
              }
            }
          });
    }
  }

  private Store followWithKeyspace(Store writer) {
    writer.keyspace("other");
    return Store.follow(folder);
  }

  @Test
  void aDroppedKeyspaceGoesAtTheNextRefresh() {
    try (Store writer = Store.open(folder);
        Store follower = followWithKeyspace(writer)) {
      writer.keyspace("other").put(key(1), key(1));
      follower.refresh();
      Keyspace old = follower.keyspace("other");
      writer.keyspace("other").put(key(2), key(2));
      writer.dropKeyspace("other");
      writer.keyspace("other").put(key(3), key(3));
      assertThat(entries(old.scan(KeyRange.all()))).hasSize(1);

      follower.refresh();
      assertThatIllegalStateException().isThrownBy(() -> old.get(key(1)));
      assertThat(entries(follower.keyspace("other").scan(KeyRange.all())))
          .containsExactly(text(key(3)) + "=" + text(key(3)));
    }
  }

  @Test
  void refusesWhatIsNoStoreOrHasBeenReplaced() throws IOException {
    assertThatThrownBy(() -> Store.follow(folder.resolve("typo")))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("no store");
    assertThat(folder).isEmptyDirectory();
    try (Store writer = Store.open(folder)) {
      write(writer, 1);
    }
    try (Store follower = Store.follow(folder)) {
      MoreFiles.deleteDirectoryContents(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      Store.open(folder).close();
      assertThatThrownBy(follower::refresh)
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("replaced");
      assertRound(follower, 1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void doesNotGoBackToABackupThatIsRestoredInPlace(boolean reopened) throws IOException {
    Path path = folder.resolve("store");
    Backups backups = Backups.at(folder.resolve("backups"));
    try (Store writer = Store.open(path)) {
      write(writer, 1);
      backups.take(writer);
      write(writer, 2);
    }
    try (Store follower = Store.follow(path)) {
      Files.move(path, folder.resolve("aside"));
      backups.restore(1, path);
      if (reopened) {
        Store.open(path).close();
      }
      assertThatThrownBy(follower::refresh)
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("replaced");
      assertRound(follower, 2);
    }
  }

  @Test
  void keepsUpWithKeyspacesThatComeAndGo() {
    try (Store writer = Store.open(folder);
        Store follower = Store.follow(folder)) {
      int rounds = 150;
      Threads.race(
          2,
          thread -> {
            for (long last = 0; last < rounds; ) {
              if (thread == 0) {
                writer.keyspace("brief").put(key(0), key(0));
                writer.put(key(0), encode(++last));
                writer.dropKeyspace("brief");
              } else {
                follower.refresh();
                last = decode(follower.get(key(0)));
              }
            }
          });
      assertThat(follower.get(key(0))).isEqualTo(encode(rounds));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".log", ".table"})
  void reportsDamageAndDoesNotTakeItForTheWritersWork(String kind) {
    SimulatedDisk disk = new SimulatedDisk();
    Map<String, byte[]> files;
    try (Store writer = Simulation.open(disk.storage(), Options.builder().build())) {
      writer.put(key(1), key(1));
      writer.flush();
      writer.put(key(2), key(2));
      writer.sync();
      files = disk.files();
    }
    String name =
        files.keySet().stream().filter(each -> each.endsWith(kind)).findFirst().orElseThrow();
    files.compute(
        name,
        (same, bytes) -> {
          bytes[30] ^= 1;
          return kind.equals(".log") ? bytes : null;
        });
    SimulatedDisk damaged = SimulatedDisk.holding(files);
    assertThatThrownBy(
            () ->
                Stores.follow(
                    damaged.follower(),
                    new SeededScheduler(0, () -> {}),
                    Options.builder().build(),
                    1))
        .isInstanceOf(CorruptionException.class)
        .hasMessageContaining(name);
    damaged.assertReleased();
  }
}
