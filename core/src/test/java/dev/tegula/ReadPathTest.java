package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.Table;
import dev.tegula.testing.Data;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What makes reads fast must do its work, and change no answer. */
class ReadPathTest {
  private final SimulatedDisk disk = new SimulatedDisk();
  private final SeededScheduler scheduler = new SeededScheduler(1, () -> {});
  private int reads;

  private Store open(Options.Builder options) {
    return Stores.open(disk.storage(), scheduler, options.build());
  }

  private static byte[] text(int n) {
    return bytes(("row " + n + ";").repeat(10));
  }

  private static long unsortedKeys(Store store) {
    return store.tree.readStates.pinning(state -> state.memtables().get(0).unsortedKeys());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void writersNeverSortAndJobsDoOnlyOnceThereHasBeenAScan(boolean scanned) {
    try (Store store = open(Options.builder())) {
      if (scanned) {
        store.scan(KeyRange.all()).close();
      }
      IntStream.range(0, 20_000).forEach(n -> store.put(key(n * 7919L % 20_000), text(n)));
      assertThat(unsortedKeys(store)).isEqualTo(20_000);

      scheduler.runFor(Duration.ofMillis(100));
      assertThat(unsortedKeys(store)).isEqualTo(scanned ? 0 : 20_000);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aScanFillsTheBlockCacheAndAJobDoesNot(boolean scanned) {
    try (Store store = open(Options.builder().compression("lz4").set("read.mode", "positional"))) {
      IntStream.range(0, 5000).forEach(n -> store.put(key(n), text(n)));
      store.flush();
      store.verify();
      if (scanned) {
        assertThat(entries(store.scan(KeyRange.all()))).hasSize(5000);
      }
      disk.observe((operation, name) -> reads += operation == SimulatedDisk.Operation.READ ? 1 : 0);
      IntStream.range(0, 5000).forEach(n -> assertThat(store.get(key(n))).isEqualTo(text(n)));

      assertThat(reads).isBetween(scanned ? 0 : 100, scanned ? 0 : 200);
    }
  }

  /** A get goes on to any table of a stack that may be newer, and reads it into the same buffer. */
  @Test
  void aValueSurvivesTheSearchOfAnotherTable() {
    Options.Builder options = Options.builder().compression("lz4");
    try (Store store = open(options)) {
      for (int round = 0; round < 2; round++) {
        for (int n = 0; n < 100; n++) {
          store.put(key(n), text(n + 1000 * round));
        }
        store.flush();
      }
      GetContext lookup = Stores.order(store).lookup(key(7), Long.MAX_VALUE);
      store.tree.readStates.whilePinned(
          state -> {
            List<Table> tables = state.version().tables().list();
            assertThat(tables).hasSize(2).allSatisfy(table -> table.get(lookup));
            assertThat(lookup.found.copyValue()).isEqualTo(text(1007));
          });
    }
  }

  /**
   * A get goes on to an older table if their sequence numbers interleave, or if that is in
   * quarantine.
   */
  @Test
  void anEmptyValueSurvivesTheSearchOfAShorterBlock() {
    try (Store store =
        Simulation.open(
            new SimulatedDisk().storage(),
            Options.builder().strategy("leveled").readMode("positional").build())) {
      store.put(Data.key(50), Data.key(50));
      store.flush();
      IntStream.rangeClosed(0, 50).forEach(i -> store.put(Data.key(i), new byte[i < 50 ? 50 : 0]));
      store.flush();
      GetContext lookup = Stores.order(store).lookup(Data.key(50), Long.MAX_VALUE);
      store.tree.versions.current().tables().list().forEach(table -> table.get(lookup));

      assertThat(lookup.searched).isEqualTo(2);
      assertThat(lookup.found.copyValue()).isEmpty();
    }
  }
}
