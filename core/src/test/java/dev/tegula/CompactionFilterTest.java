package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.text;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.ManualClock;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(NoLeaks.class)
class CompactionFilterTest {
  private final ManualClock clock = new ManualClock();
  private final SeededScheduler scheduler = new SeededScheduler(1, () -> {});
  private final SimulatedDisk disk = new SimulatedDisk();

  private Store open(Options.Builder options) {
    return Stores.open(disk.storage(), scheduler, options.clock(clock).build());
  }

  private void pass(Duration time) {
    clock.advance(time);
    scheduler.runFor(Duration.ofSeconds(10));
  }

  @ParameterizedTest
  @CsvSource({"off, true", "off, false", "10, true"})
  void oldEntriesAreVisitedAgainWithinThePeriod(String threshold, boolean compacted) {
    Set<String> closedAccounts = ConcurrentHashMap.newKeySet();
    Options.Builder options =
        Options.builder()
            .set("values.threshold", threshold)
            .compactionFilter((key, value) -> !closedAccounts.contains(text(key)))
            .compactionFilterPeriod(Duration.ofHours(10));
    try (Store store = open(options)) {
      clock.advance(Duration.ofDays(1));
      IntStream.range(0, 100).forEach(i -> store.put(key(i), value(i, 100)));
      if (compacted) {
        store.compact();
      }
      closedAccounts.add(text(key(7)));
      pass(Duration.ZERO);
      long written = store.stats().bytesWritten();
      pass(Duration.ofHours(4));
      assertThat(store.stats().bytesWritten()).isEqualTo(written);
      pass(Duration.ofHours(1));
      pass(Duration.ofHours(5));
      assertThat(store.get(key(7))).isNull();
      assertThat(entries(store.scanUnordered())).hasSize(99);

      written = store.stats().bytesWritten();
      pass(Duration.ofHours(1));
      assertThat(store.stats().bytesWritten()).isEqualTo(written);
    }
  }

  @Test
  void aFilterThatThrowsKeepsTheEntry() {
    try (Store store = open(Options.builder().compactionFilter((key, value) -> value[0] != 0))) {
      store.put(key(1), new byte[0]);
      store.put(key(2), new byte[1]);
      store.compact();
      store.put(key(3), new byte[0]);
      assertThat(entries(store.scanUnordered()))
          .containsExactly(text(key(1)) + "=", text(key(3)) + "=");
      assertThat(store.stats().failures()).isZero();
    }
  }

  @Test
  void aFilterThatThrowsACheckedExceptionKeepsTheEntry() {
    try (Store store =
        open(
            Options.builder()
                .compactionFilter(
                    (key, value) -> ExpectedErrors.throwUndeclared(new IOException())))) {
      store.put(key(1), value(1, 10));
      store.flush();
      store.put(key(2), value(2, 10));
      store.compact();

      assertThat(entries(store.scanUnordered())).hasSize(2);
      assertThat(store.stats().failures()).isZero();
    }
  }

  @Test
  void aFilterJudgesAMergedValueWholeAndOnlyInItsOwnKeyspace() {
    try (Store store =
        open(
            Options.builder()
                .set("merger", "append")
                .compactionFilter((key, value) -> value.length == 2))) {
      Keyspace other = store.keyspace("other");
      other.put(key(1), bytes("a"));
      store.put(key(1), bytes("a"));
      store.put(key(2), bytes("ab"));
      store.flush();
      store.merge(key(1), bytes("b"));
      store.merge(key(2), bytes("c"));
      store.compact();
      assertThat(entries(store.scanUnordered())).containsExactly(text(key(1)) + "=ab");
      assertThat(other.get(key(1))).isNotNull();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "10"})
  void aValueWithOperandsIsVisitedWithinThePeriod(String threshold) {
    Options.Builder options =
        Options.builder()
            .set("values.threshold", threshold)
            .set("merger", "append")
            .compactionFilter((key, value) -> value.length != 101)
            .compactionFilterPeriod(Duration.ofHours(10));
    try (Store store = open(options)) {
      IntStream.range(0, 100).forEach(i -> store.put(key(i), value(i, 100)));
      store.compact();
      store.merge(key(7), bytes("a"));
      store.merge(key(8), bytes("ab"));
      store.flush();
      try (Snapshot before = store.snapshot()) {
        pass(Duration.ofHours(10));
        assertThat(store.get(key(7))).isNull();
        assertThat(before.get(key(7))).hasSize(101);
      }
      assertThat(store.get(key(8))).hasSize(102);
      store.verify();
    }
  }

  @Test
  void aValueIsKeptWhileTheLogHasOperandsForIt() {
    Options.Builder options =
        Options.builder()
            .set("merger", "sum")
            .compactionFilter((key, value) -> Codec.longs().decode(value) != 50)
            .compactionFilterPeriod(Duration.ofHours(10));
    SimulatedDisk killed;
    try (Store store = open(options)) {
      clock.advance(Duration.ofDays(1));
      store.put(key(1), Codec.longs().encode(50L));
      store.flush();
      pass(Duration.ofHours(4));
      IntStream.range(0, 1000).forEach(i -> store.merge(key(1), Codec.longs().encode(1L)));
      store.sync();
      pass(Duration.ofHours(1));
      assertThat(Codec.longs().decode(store.get(key(1)))).isEqualTo(1050);
      killed = disk.afterKill(new Random(1));
    }
    try (Store store = Simulation.open(killed.storage(), Options.builder().build())) {
      assertThat(Codec.longs().decode(store.get(key(1)))).isEqualTo(1050);
    }
  }
}
