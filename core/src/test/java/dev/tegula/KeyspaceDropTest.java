package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.tools.Salvage;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drops that meet a copy, a full disk or a salvage. */
class KeyspaceDropTest {
  private static final Options NONE = Options.builder().build();

  private final SimulatedDisk disk = new SimulatedDisk();
  @TempDir Path folder;

  private static void fill(Keyspace keyspace, int count, int size) {
    IntStream.range(0, count).forEach(i -> keyspace.put(key(i), value(i, size)));
  }

  private static void moveAndDrop(Store store) {
    store.keyspace("new").put(key(1), key(1));
    store.dropKeyspace("old");
  }

  @Test
  void aCheckpointNeverHasADropWithoutTheWritesBeforeIt() {
    try (Store store = Store.open(folder.resolve("store"))) {
      for (int round = 0; round < 20; round++) {
        store.keyspace("new").delete(key(1));
        store.keyspace("old").put(key(1), key(1));
        Path path = folder.resolve("copy" + round);
        long flushes = store.stats().flushes();
        Threads.race(
            2,
            thread -> {
              if (thread == 0) {
                store.checkpoint(path);
              } else {
                while (store.stats().flushes() == flushes) {
                  Thread.onSpinWait();
                }
                moveAndDrop(store);
              }
            });
        try (Store copy = Store.open(path)) {
          assertThat(copy.keyspaces()).anyMatch(name -> copy.keyspace(name).get(key(1)) != null);
        }
      }
    }
  }

  @Test
  void aConversionFailsIfAKeyspaceThatItNeedsIsDropped() {
    SimulatedDisk target = new SimulatedDisk();
    try (Store store = Simulation.open(disk.storage(), NONE)) {
      fill(store, 100, 1000);
      store.keyspace("old").put(key(1), key(1));
      target.observe(
          (operation, name) -> {
            if (name.endsWith(".log") && store.keyspaces().contains("old")) {
              moveAndDrop(store);
            }
          });
      assertThatIllegalStateException()
          .isThrownBy(
              () ->
                  Stores.convert(
                      store, target.storage(), new SeededScheduler(1, () -> {}), NONE, 2))
          .withMessageContaining("'old'");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDropFreesTheSpaceThatAFlushIsWaitingFor(boolean reportsSpace) {
    SeededScheduler scheduler = new SeededScheduler(1, () -> {});
    disk.reportSpace(reportsSpace);
    ExpectedErrors.ofInjectedFaults(
        () -> {
          try (Store store = Stores.open(disk.storage(), scheduler, NONE)) {
            fill(store.keyspace("large"), 10_000, 1000);
            store.compact();
            fill(store, 2000, 1000);
            store.sync();
            disk.limitSpace(100_000);
            assertThatExceptionOfType(StoreFullException.class).isThrownBy(store::flush);

            store.dropKeyspace("large");
            scheduler.runFor(Duration.ofSeconds(5));

            assertThat(disk.used()).isLessThan(5_000_000);
            store.put(key(1), key(1));
          }
        });
  }

  private Store salvagedWithoutManifest(Map<String, byte[]> files) throws IOException {
    Path damaged = Files.createDirectory(folder.resolve("damaged"));
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Files.write(damaged.resolve(file.getKey()), file.getValue());
    }
    Files.delete(damaged.resolve(FileNames.MANIFEST));
    Salvage.run(damaged, Map.of(), folder.resolve("saved"), Map.of(), folder.resolve("scratch"));
    return Store.open(folder.resolve("saved"));
  }

  @Test
  void salvageReadsTheLogOfAHalfWrittenFlush() throws IOException {
    List<Map<String, byte[]>> beforeEachTable = new ArrayList<>();
    try (Store store = Simulation.open(disk.storage(), NONE)) {
      store.keyspace("a").put(key(0), key(0));
      fill(store.keyspace("b"), 100, 10);
      store.keyspace("a").put(key(1), key(1));
      store.sync();
      disk.observe(
          (operation, name) -> {
            if (operation == SimulatedDisk.Operation.CREATE && name.endsWith(".table")) {
              beforeEachTable.add(disk.files());
            }
          });
    }
    try (Store copy = salvagedWithoutManifest(beforeEachTable.get(1))) {
      assertThat(copy.keyspace("keyspace-2").get(key(7))).isEqualTo(value(7, 10));
    }
  }

  @Test
  void salvageLeavesOutTheFilesOfADroppedNamesake() throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    try (Store store = Simulation.open(disk.storage(), NONE)) {
      fill(store.keyspace("a"), 10, 10);
      store.flush();
      files.putAll(disk.files());
      store.dropKeyspace("a");
      store.keyspace("a").put(key(99), bytes("new"));
      store.flush();
      files.putAll(disk.files());
    }
    try (Store copy = salvagedWithoutManifest(files)) {
      assertThat(entries(copy.keyspace("a").scan(KeyRange.all())))
          .containsExactly("key000000099=new");
    }
  }
}
