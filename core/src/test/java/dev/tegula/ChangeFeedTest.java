package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.testing.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What {@link ChangeFeed} promises, beyond the histories that every strategy's suite replicates.
 */
@ExtendWith(NoLeaks.class)
class ChangeFeedTest {
  private final SimulatedDisk disk = new SimulatedDisk();
  @TempDir Path folder;

  private static Store open(SimulatedDisk disk, String retention) {
    return Simulation.open(disk.storage(), tiny("log.retention", retention, "merger", "append"));
  }

  private static Store follow(SimulatedDisk disk) {
    return Stores.follow(
        disk.follower(), new SeededScheduler(0, () -> {}), Options.builder().build(), 1);
  }

  private static List<Commit> drain(ChangeFeed feed) {
    return Stream.generate(() -> feed.poll(Duration.ZERO)).takeWhile(Objects::nonNull).toList();
  }

  private static void assertUnavailable(Runnable call, String message) {
    assertThatThrownBy(call::run)
        .isInstanceOf(SequenceUnavailableException.class)
        .hasMessageContaining(message);
  }

  @Test
  void givesEveryKindOfChangeAcrossARestart() {
    Instant expiry = Instant.parse("2099-01-01T00:00:00Z");
    List<Long> numbers = new ArrayList<>();
    try (Store store = open(disk, "1M")) {
      Keyspace other = store.keyspace("other");
      store.write(
          new WriteBatch()
              .put(bytes("a"), bytes("1"), expiry)
              .merge(bytes("a"), bytes("2"))
              .delete(other, bytes("b"))
              .deleteRange(KeyRange.atLeast(bytes("c"))));
      numbers.add(store.sequence());
      other.load(List.of(Map.entry(key(1), key(1))).iterator());
      numbers.add(store.sequence());
      store.dropKeyspace("other");
      numbers.add(store.sequence());
    }
    try (Store store = open(disk, "1M");
        ChangeFeed feed = store.changes(0)) {
      assertThat(numbers).containsExactly(4L, 5L, 6L);
      store.put(bytes("d"), bytes("3"));
      List<Commit> commits = drain(feed);
      assertThat(commits).extracting(Commit::sequence).containsExactly(4L, 5L, 6L, 7L);
      assertThat(commits.stream().flatMap(commit -> commit.changes().stream()))
          .usingRecursiveFieldByFieldElementComparator()
          .containsExactly(
              new Change.Put("", bytes("a"), bytes("1"), Optional.of(expiry)),
              new Change.Merge("", bytes("a"), bytes("2"), Optional.of(expiry)),
              new Change.Delete("other", bytes("b")),
              new Change.DeleteRange("", bytes("c"), null),
              new Change.Load("other"),
              new Change.DropKeyspace("other"),
              new Change.Put("", bytes("d"), bytes("3"), Optional.empty()));
      assertThatIllegalStateException()
          .isThrownBy(() -> commits.get(1).toBatch(store))
          .withMessageContaining("bulk load");
      assertThatIllegalStateException()
          .isThrownBy(() -> commits.get(2).toBatch(store))
          .withMessageContaining("drops the keyspace 'other'");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> store.changes(2))
          .withMessageContaining("middle of a commit");
      assertUnavailable(() -> store.changes(8), "has not reached");
    }
  }

  private long logBytes() {
    return Maps.filterKeys(disk.files(), name -> name.endsWith(".log")).values().stream()
        .mapToLong(bytes -> bytes.length)
        .sum();
  }

  @Test
  void aSlowConsumerIsRefusedAndKeepsNothing() {
    try (Store store = open(disk, "100K");
        ChangeFeed slow = store.changes(0)) {
      IntStream.range(0, 5000).forEach(i -> store.put(key(i), value(i, 100)));
      store.flush();
      assertThat(logBytes()).isBetween(100L << 10, 120L << 10);
      assertUnavailable(() -> slow.poll(Duration.ZERO), "log.retention");
      assertThat(drain(store.changes(4500))).hasSize(500);
    }
    try (Store store = open(disk, "0")) {
      assertThat(logBytes()).isZero();
      assertUnavailable(() -> store.changes(4999), "go on from is 5000");
    }
  }

  @Test
  void onlyTheLatestThousandLoadsAndDropsAreKept() {
    try (Store store = open(disk, "1M")) {
      for (int i = 0; i < 1100; i++) {
        store.keyspace("brief");
        store.dropKeyspace("brief");
      }
      assertThat(drain(store.changes(100))).hasSize(1000);
      assertUnavailable(() -> store.changes(99), "no longer has");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFeedOfSyncedCommitsWaitsForTheSync(boolean follows) {
    try (Store store = open(disk, "1M");
        Store follower = follow(disk);
        ChangeFeed feed = (follows ? follower : store).syncedChanges(0)) {
      store.put(key(1), key(1));
      assertThat(drain(feed)).isEmpty();
      store.withDurability(Durability.SYNC).put(key(2), key(2));
      store.put(key(3), key(3));
      assertThat(drain(feed)).extracting(Commit::sequence).containsExactly(1L, 2L);
      store.flush();
      assertThat(drain(feed)).extracting(Commit::sequence).containsExactly(3L);
    }
  }

  @Test
  void aNumberThatAPowerCutTookBackIsNeverUsedAgain() {
    Map<String, byte[]> synced;
    try (Store store = open(disk, "1M")) {
      store.withDurability(Durability.SYNC).put(key(1), key(1));
      synced = disk.files();
      store.put(key(2), key(2));
      assertThat(drain(store.changes(0))).hasSize(2);
    }
    SimulatedDisk cut = SimulatedDisk.holding(synced);
    try (Store follower = follow(cut)) {
      assertUnavailable(() -> follower.changes(2), "power cut");
    }
    try (Store store = open(cut, "1M")) {
      assertThat(store.sequence()).isOne();
      store.put(key(3), key(3));
      store.put(key(4), key(4));
      assertUnavailable(() -> store.changes(2), "taken it back");
      assertThat(drain(store.changes(1))).hasSize(2).allMatch(commit -> commit.sequence() > 2);
    }
  }

  @Test
  void norIsThatOfAFailedWriteWhichAFollowerSaw() {
    try (Store store = open(disk, "1M");
        Store follower = follow(disk);
        ChangeFeed own = store.changes(0);
        ChangeFeed followed = follower.changes(0)) {
      store.put(key(1), key(1));
      // The simulated disk keeps all of a failed append whose length is a multiple of three.
      disk.observe(
          (operation, name) -> {
            if (operation == SimulatedDisk.Operation.APPEND) {
              throw new StoreException("A simulated failure.");
            }
          });
      assertThatThrownBy(() -> store.put(key(2), new byte[1])).isInstanceOf(StoreException.class);
      disk.observe((operation, name) -> {});
      assertThat(drain(followed)).hasSize(2);
      follower.refresh();
      assertThat(follower.get(key(2))).isNotNull();

      store.put(key(3), key(3));
      assertThat(drain(own))
          .extracting(commit -> ((Change.Put) commit.changes().get(0)).key())
          .containsExactly(key(1), key(3));
      assertUnavailable(() -> followed.poll(Duration.ZERO), "taken it back");
      follower.refresh();
      assertThat(follower.get(key(2))).isNull();
      assertThat(follower.get(key(3))).isNotNull();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCopyDoesNotUseTheNumbersOfItsOriginal(boolean converts) {
    SimulatedDisk copy = new SimulatedDisk();
    try (Store store = open(disk, "1M")) {
      store.put(key(1), key(1));
      if (converts) {
        Stores.convert(
            store, copy.storage(), new SeededScheduler(0, () -> {}), Options.builder().build(), 2);
      } else {
        Stores.checkpoint(store, copy.storage());
      }
      store.put(key(2), key(2));
    }
    try (Store fork = open(copy, "1M")) {
      long start = fork.sequence();
      fork.put(key(3), key(3));
      assertUnavailable(() -> fork.changes(2), "new backup");
      assertThat(drain(fork.changes(start))).hasSize(1);
    }
  }

  @Test
  void aRecoveredLogIsSyncedAndShowsWhatWasSyncedBefore() {
    Seeds.spend(
        20,
        "kills and power cuts",
        seed -> {
          Random random = new Random(seed);
          SimulatedDisk first = new SimulatedDisk();
          SimulatedDisk killed;
          try (Store store = open(first, "1M")) {
            store.withDurability(Durability.SYNC).put(key(1), key(1));
            store.put(key(2), key(2));
            killed = first.afterKill(random);
          }
          try (Store readOnly =
              Simulation.open(killed.storage(), Options.builder().readOnly(true).build())) {
            assertThat(drain(readOnly.syncedChanges(0))).hasSize(1);
          }
          open(killed, "1M").close();
          try (Store store = open(killed.afterPowerCut(random), "1M")) {
            assertThat(drain(store.syncedChanges(0))).hasSize(2);
          }
          return 1;
        });
  }

  @Test
  void aWriteThatAFailedSyncRefusesRenumbersNoLaterOne() {
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.spend(
                30,
                "failed syncs",
                seed -> {
                  SimulatedDisk failing = new SimulatedDisk();
                  AtomicInteger spared = new AtomicInteger(new Random(seed).nextInt(4));
                  failing.observe(
                      (operation, name) -> {
                        if (operation == SimulatedDisk.Operation.SYNC
                            && name.endsWith(".log")
                            && spared.getAndDecrement() == 0) {
                          throw new StoreException("A simulated failure to SYNC " + name + ".");
                        }
                      });
                  List<Long> shown = new ArrayList<>();
                  SeededScheduler scheduler = new SeededScheduler(seed, () -> {});
                  try (Store store =
                      Stores.open(
                          failing.storage(),
                          scheduler,
                          tiny(
                              "log.retention",
                              "1M",
                              "memtable.size",
                              "1K",
                              "memtable.count",
                              "2"))) {
                    for (int i = 0; i < 100; i++) {
                      try {
                        store.put(key(i), value(i, 100));
                        shown.add(store.sequence());
                      } catch (StoreException e) {
                        scheduler.runFor(Duration.ofSeconds(1));
                      }
                    }
                    store.flush();
                    assertThat(drain(store.changes(0)))
                        .extracting(Commit::sequence)
                        .isEqualTo(shown);
                  }
                  return 1;
                }));
  }

  @Test
  void damageToTheRetainedLogIsNoSilentGap() {
    try (Store store = open(disk, "1M")) {
      IntStream.range(0, 1000).forEach(i -> store.put(key(i), value(i, 100)));
    }
    Map<String, byte[]> files = disk.files();
    files
            .get(
                files.keySet().stream()
                    .filter(name -> name.endsWith(".log"))
                    .skip(2)
                    .findFirst()
                    .orElseThrow())[5000] ^=
        1;
    try (Store store = open(SimulatedDisk.holding(files), "1M");
        ChangeFeed feed = store.changes(0)) {
      assertUnavailable(() -> drain(feed), "damaged");
      store.verify();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void waitsForAWriterAndEndsWhenClosed(boolean follows) {
    int writes = 20_000;
    try (Store store = Store.open(folder, tiny("log.retention", "1G"));
        Store follower = Store.follow(folder)) {
      ChangeFeed feed = (follows ? follower : store).changes(0);
      CountDownLatch consumed = new CountDownLatch(1);
      Threads.race(
          2,
          thread -> {
            if (thread == 0) {
              IntStream.range(0, writes)
                  .forEach(i -> store.put(key(i), value(i, i % 100 == 0 ? 70_000 : 20)));
              Uninterruptibles.awaitUninterruptibly(consumed);
              feed.close();
              return;
            }
            try {
              for (int i = 0; i < writes; i++) {
                assertThat(((Change.Put) feed.poll(Duration.ofMinutes(1)).changes().get(0)).key())
                    .isEqualTo(key(i));
              }
              assertThat(feed.poll(Duration.ofMillis(5))).isNull();
            } finally {
              consumed.countDown();
            }
            assertThatIllegalStateException()
                .isThrownBy(() -> feed.poll(ChronoUnit.FOREVER.getDuration()));
          });
    }
  }
}
