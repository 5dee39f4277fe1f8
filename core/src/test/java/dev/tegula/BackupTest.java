package dev.tegula;

import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.tegula.internal.backup.BackupDirectory;
import dev.tegula.internal.io.FileNames;
import dev.tegula.spi.Storage;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups on an in-memory file system, and on a simulated disk that crashes and fills. */
@ExtendWith(NoLeaks.class)
class BackupTest {
  private final FileSystem memory =
      Jimfs.newFileSystem(Configuration.unix().toBuilder().setSupportedFeatures().build());
  private final Path directory = memory.getPath("/bucket/backups");
  private final Backups backups = Backups.at(directory);
  @TempDir Path folder;
  private int restores;

  @AfterEach
  void closeFileSystem() throws IOException {
    memory.close();
  }

  private static void write(Store store, int round) {
    IntStream.range(0, 600)
        .forEach(i -> store.put(key(i + 100 * round), value(round, i % 50 == 0 ? 5000 : 50)));
  }

  private static List<String> contents(Store store) {
    return entries(store.scan(KeyRange.all()));
  }

  private Path restore(long id) {
    Path path = folder.resolve("restored" + restores++);
    backups.restore(id, path);
    return path;
  }

  private List<String> restoredContents(long id) {
    try (Store store = Store.open(restore(id))) {
      return contents(store);
    }
  }

  private List<Path> files(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  @Test
  void takesListsRestoresAndPrunes() throws IOException {
    assertThat(backups.list()).isEmpty();
    Map<Backup, List<String>> taken = new LinkedHashMap<>();
    try (Store store = Store.open(folder.resolve("store"), tiny())) {
      taken.put(backups.take(store), List.of());
      for (int round = 0; round < 3; round++) {
        write(store, round);
        store.compact();
        store.awaitIdle();
        taken.put(backups.take(store), contents(store));
      }
      Backup unchanged = backups.take(store);
      assertThat(unchanged.copiedBytes()).isZero();
      assertThat(unchanged.sequence()).isEqualTo(store.sequence());
      taken.put(unchanged, contents(store));
    }
    assertThat(backups.list()).containsExactlyElementsOf(taken.keySet());
    taken.forEach(
        (backup, contents) -> assertThat(restoredContents(backup.id())).isEqualTo(contents));

    Files.writeString(directory.resolve("notes.txt"), "Not a backup's.");
    assertThat(backups.prune(1)).isEqualTo(4);
    Backup last = Iterables.getOnlyElement(backups.list());
    long left = 0;
    for (Path part : files(".part")) {
      left += Files.size(part);
    }
    assertThat(left).isEqualTo(last.bytes());
    assertThat(restoredContents(last.id())).isEqualTo(taken.get(last));
    assertThat(files(".txt")).hasSize(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> backups.verify(1))
        .withMessageContaining("no backup 1");
    assertThatThrownBy(() -> backups.restore(last.id(), folder.resolve("store")))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("already holds");
  }

  @Test
  void aStoreItsForkAndAnotherStoreNeverMixTheirFiles() {
    Map<Long, List<String>> taken = new TreeMap<>();
    try (Store store = Store.open(folder.resolve("store"), tiny());
        Store other = Store.open(folder.resolve("other"), tiny())) {
      write(store, 0);
      try (Store fork = Store.open(restore(backups.take(store).id()))) {
        int round = 1;
        for (Store each : List.of(other, store, fork, store, fork)) {
          write(each, round++);
          taken.put(backups.take(each).id(), contents(each));
        }
      }
    }
    taken.forEach((id, contents) -> assertThat(restoredContents(id)).isEqualTo(contents));
    backups.prune(1);
    assertThat(backups.list())
        .as("the newest of each store")
        .extracting(Backup::id)
        .containsExactly(2L, 6L);
    backups.verify();
  }

  @ParameterizedTest
  @ValueSource(strings = {"flip", "cut", "delete"})
  void damageIsFoundAndRefusedAndThenRepaired(String harm) throws IOException {
    try (Store store = Store.open(folder.resolve("store"), tiny())) {
      write(store, 0);
      store.flush();
      store.awaitIdle();
      long id = backups.take(store).id();
      for (Path part : files(".part")) {
        byte[] bytes = Files.readAllBytes(part);
        bytes[bytes.length / 2] ^= 1;
        Files.write(part, harm.equals("cut") ? Arrays.copyOf(bytes, bytes.length / 2) : bytes);
        if (harm.equals("delete")) {
          Files.delete(part);
        }
        assertThatThrownBy(() -> backups.verify(id))
            .isInstanceOf(CorruptionException.class)
            .hasMessageContaining(part.getFileName().toString());
        assertThatThrownBy(() -> backups.restore(id, folder.resolve("refused")))
            .isInstanceOf(CorruptionException.class);
        assertThatThrownBy(() -> Store.follow(folder.resolve("refused")))
            .hasMessageContaining("no store");

        if (harm.equals("flip")) {
          Files.delete(part);
        }
        assertThat(backups.take(store).copiedBytes()).isEqualTo(bytes.length);
        backups.verify();
      }
    }
  }

  @Test
  void aDamagedDescriptionStopsOnlyItsOwnBackupAndPruning() throws IOException {
    try (Store store = Store.open(folder.resolve("store"), tiny())) {
      write(store, 0);
      backups.take(store);
      Path description = files(".backup").get(0);
      byte[] bytes = Files.readAllBytes(description);
      Files.write(description, Arrays.copyOf(bytes, bytes.length - 1));
      Backup second = backups.take(store);

      assertThat(backups.list()).containsExactly(second);
      backups.verify(second.id());
      assertThatThrownBy(backups::verify)
          .isInstanceOf(CorruptionException.class)
          .hasMessageContaining("00000001.backup");
      assertThatThrownBy(() -> restore(1)).isInstanceOf(CorruptionException.class);
      assertThatThrownBy(() -> backups.prune(0)).isInstanceOf(CorruptionException.class);
      backups.verify(second.id());
    }
  }

  @Test
  void reportsProgressWithinItsRate() {
    try (Store store = Store.open(folder.resolve("store"), tiny())) {
      write(store, 0);
      List<Long> left = new ArrayList<>();
      long start = System.nanoTime();
      Backup made =
          backups
              .withRateLimit(400_000)
              .withProgress((done, total) -> left.add(total - done))
              .take(store);

      assertThat((System.nanoTime() - start) / 1e9).isGreaterThan(0.99 * made.bytes() / 400_000);
      assertThat(left)
          .startsWith(made.bytes())
          .endsWith(0L)
          .isSortedAccordingTo(Comparator.reverseOrder());
    }
  }

  @Test
  void aPruneSparesTheBackupThatIsBeingTaken() {
    try (Store store = Store.open(folder.resolve("store"), tiny())) {
      write(store, 0);
      Backup made = backups.withProgress((done, total) -> backups.prune(1)).take(store);
      assertThat(restoredContents(made.id())).isEqualTo(contents(store));
    }
  }

  /** Checks that every backup of a directory is whole, and returns their ids. */
  private static Set<Long> wholeBackups(SimulatedDisk disk) {
    BackupDirectory found = new BackupDirectory(disk.storage());
    found.verify(found.ids(), Stores.unlimited());
    return found.ids();
  }

  /** Runs work, and returns the disk as a power cut before each of its writes would leave it. */
  private static List<SimulatedDisk> cuts(SimulatedDisk disk, Random random, Runnable work) {
    List<SimulatedDisk> cuts = new ArrayList<>();
    disk.observe((operation, name) -> cuts.add(disk.afterPowerCut(random)));
    work.run();
    disk.observe((operation, name) -> {});
    return cuts;
  }

  @Test
  void aPowerCutLeavesEarlierBackupsWholeAndNoHalfStore() {
    Seeds.once(
        seed -> {
          Random random = new Random(seed);
          SimulatedDisk disk = new SimulatedDisk();
          try (Store store = Simulation.open(new SimulatedDisk().storage(), tiny())) {
            write(store, 0);
            Stores.backUp(store, disk.storage());
            write(store, 1);
            store.compact();
            for (SimulatedDisk cut :
                cuts(disk, random, () -> Stores.backUp(store, disk.storage()))) {
              assertThat(wholeBackups(cut)).contains(1L);
              long next = Stores.backUp(store, cut.storage()).id();
              assertThat(wholeBackups(cut)).contains(1L, next);
            }
            assertThat(wholeBackups(disk.afterPowerCut(random))).containsExactly(1L, 2L);
            cuts(disk, random, () -> new BackupDirectory(disk.storage()).prune(1))
                .forEach(cut -> assertThat(wholeBackups(cut)).contains(2L));

            SimulatedDisk target = new SimulatedDisk();
            for (SimulatedDisk cut :
                cuts(target, random, () -> Stores.restore(disk.storage(), 2, target.storage()))) {
              try (Store restored =
                  Simulation.open(cut.storage(), Options.builder().create(false).build())) {
                assertThat(contents(restored)).isEqualTo(contents(store));
              } catch (StoreException refused) {
                assertThat(cut.files()).doesNotContainKey(FileNames.MANIFEST);
              }
            }
          }
        });
  }

  @Test
  void soDoesAFullDiskWhoseSpaceAPruneGivesBack() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Store store = Simulation.open(new SimulatedDisk().storage(), tiny())) {
      write(store, 0);
      long size = Stores.backUp(store, disk.storage()).bytes();
      long used = disk.used();
      write(store, 1);
      store.compact();
      for (long room = 0; room < size / 2; room += 3001) {
        disk.limitSpace(room);
        assertThatThrownBy(() -> Stores.backUp(store, disk.storage()))
            .isInstanceOf(StoreFullException.class);
        try (Storage storage = disk.storage()) {
          new BackupDirectory(storage).prune(1);
        }
        assertThat(wholeBackups(disk)).containsExactly(1L);
        assertThat(disk.used()).isEqualTo(used);

        SimulatedDisk target = new SimulatedDisk();
        target.limitSpace(room);
        assertThatThrownBy(() -> Stores.restore(disk.storage(), 1, target.storage()))
            .isInstanceOf(StoreFullException.class);
        assertThat(target.files()).isEmpty();
      }
      disk.assertReleased();
    }
  }
}
