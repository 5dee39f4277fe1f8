package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Longs;
import dev.tegula.Options;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Cuts the power, and kills the process, before each storage operation of a store that writes,
 * commits and restarts. Entry {@code n} stands for the changelog record at offset {@code n}.
 */
class CrashTest {
  private static final TopicPartition LOG = new TopicPartition("log", 3);
  private static final int ENTRIES = 60;
  private static final Options OPTIONS = Options.builder().memtableSize(4096).build();
  private static final StoreSchema SCHEMA =
      new StoreSchema(StoreSchema.Kind.KEY_VALUE, ValueFormat.PLAIN, 0, false);

  /** What a crash left, and the offset of the last commit that had returned by then. */
  private record Crash(SimulatedDisk disk, long committed) {}

  @TempDir Path folder;
  private long committed = -1;

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void anOffsetDescribesTheEntriesThatSurvive(boolean exactlyOnce, boolean buffered) {
    CommitMode mode = new CommitMode(exactlyOnce, buffered, false);
    Seeds.once(
        seed -> {
          int withOffset = 0;
          for (Crash crash : crashes(new Random(seed), mode)) {
            try (BackingStore store = open(crash.disk, mode)) {
              Long found = store.committedOffset(LOG);
              long offset = found == null ? -1 : found;
              withOffset += found == null ? 0 : 1;
              long[] present =
                  LongStream.range(0, ENTRIES)
                      .filter(
                          n ->
                              store.get(Longs.toByteArray(n), IsolationLevel.READ_UNCOMMITTED)
                                  != null)
                      .toArray();
              assertThat(present).isEqualTo(LongStream.range(0, present.length).toArray());
              if (buffered) {
                // Each commit is of five entries, and the last five are never committed.
                assertThat(present.length % 5).isZero();
                assertThat(present.length).isLessThan(ENTRIES);
              }
              if (exactlyOnce && !buffered) {
                assertThat(offset).isEqualTo(present.length - 1);
              } else if (exactlyOnce) {
                assertThat(offset).isBetween(present.length - 6L, present.length - 1L);
              } else {
                assertThat(offset).isBetween(crash.committed, present.length - 1L);
              }
            }
          }
          assertThat(withOffset).isPositive();
        });
  }

  private List<Crash> crashes(Random random, CommitMode mode) {
    List<Crash> crashes = new ArrayList<>();
    SimulatedDisk disk = new SimulatedDisk();
    disk.observe(
        (operation, name) -> {
          crashes.add(new Crash(disk.afterPowerCut(random), committed));
          crashes.add(new Crash(disk.afterKill(random), committed));
        });
    for (long next = 0; next < ENTRIES; ) {
      try (BackingStore store = open(disk, mode)) {
        for (int i = 1; i <= ENTRIES / 3; i++, next++) {
          store.put(Longs.toByteArray(next), new byte[300]);
          // The last run closes with uncommitted writes, as after a failed transaction.
          if (i % 5 == 0 && next < ENTRIES - 1) {
            store.commit(Map.of(LOG, next));
            committed = next;
          }
        }
      }
    }
    crashes.add(new Crash(disk.afterPowerCut(random), committed));
    return crashes;
  }

  private BackingStore open(SimulatedDisk disk, CommitMode mode) {
    return new BackingStore(
        "s", Simulation.open(disk.storage(), OPTIONS), SCHEMA, new Task(folder).context(), mode);
  }

  @Test
  void theCommitOfACorruptTaskLeavesNoAbortedWriteUnderAnOffset() {
    CommitMode mode = new CommitMode(true, true, false);
    List<SimulatedDisk> kills = new ArrayList<>();
    SimulatedDisk disk = new SimulatedDisk();
    try (BackingStore store = open(disk, mode)) {
      store.commit(Map.of(LOG, 1L));
      store.put(new byte[1], new byte[1]);
      disk.observe((operation, name) -> kills.add(disk.afterKill(new Random(1))));
      store.commit(Map.of());
    }
    assertThat(kills).isNotEmpty();
    for (SimulatedDisk killed : kills) {
      try (BackingStore store = open(killed, mode)) {
        store.committedOffset(LOG);
        assertThat(store.get(new byte[1], IsolationLevel.READ_UNCOMMITTED)).isNull();
      }
    }
  }
}
