package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.text;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.testing.ManualClock;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
}
