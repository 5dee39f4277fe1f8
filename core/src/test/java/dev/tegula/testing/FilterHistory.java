package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.spi.Storage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Random writes under a compaction filter. A rejected value may go at any moment, but no older one
 * may show through, it may not come back, and a snapshot never notices.
 */
final class FilterHistory {
  private static final String REJECTED = "!";

  private record Held(Snapshot snapshot, State.Contents contents) {}

  private final long seed;
  private final Dice dice;
  private final Random random;
  private final Medium medium;
  private final Options options;
  private final SeededScheduler scheduler;
  private final SimulatedDisk disk = new SimulatedDisk();

  /** The last value of each key, less the rejected ones that have been seen to be gone. */
  private final Map<String, String> written = new TreeMap<>();

  private final Deque<Held> snapshots = new ArrayDeque<>();
  private long dropped;

  FilterHistory(long seed, Map<String, String> fixed, Medium medium) {
    this.seed = seed;
    this.medium = medium;
    dice = new Dice(seed);
    random = new Random(seed);
    scheduler = SeededScheduler.interleaving(seed, () -> {});
    Options.Builder builder = Options.from(dice.options()).toBuilder();
    fixed.forEach(builder::set);
    options =
        builder
            .durability(Durability.SYNC)
            .compactionFilter((key, value) -> !isRejected(State.string(value)))
            .build();
  }

  private static boolean isRejected(String value) {
    return value.startsWith(REJECTED);
  }

  /** Returns how many values the filter was seen to drop. */
  long run(int steps) {
    Storage storage = new YieldingStorage(medium.over(disk.storage(), random), scheduler);
    try (Store store = Stores.open(storage, scheduler, options, seed)) {
      for (int i = 0; i < steps; i++) {
        scheduler.runOne();
        step(store);
      }
      store.compact();
      check(store);
      assertThat(written.values())
          .as("values left by compact")
          .noneMatch(FilterHistory::isRejected);
      while (!snapshots.isEmpty()) {
        releaseSnapshot();
      }
      store.verify();
      Crashes.assertNoOrphans(store, storage);
    }
    disk.assertReleased();
    return dropped;
  }

  private void step(Store store) {
    int roll = dice.below(100);
    String key = dice.key();
    if (roll < 70) {
      written.put(key, (dice.oneIn(3) ? REJECTED : "-") + dice.value());
      store.put(State.raw(key), State.raw(written.get(key)));
    } else if (roll < 75) {
      written.remove(key);
      store.delete(State.raw(key));
    } else if (roll < 90) {
      check(store);
    } else if (roll < 94) {
      Snapshot snapshot = store.snapshot();
      snapshots.add(new Held(snapshot, State.Contents.of(snapshot)));
    } else if (roll < 99 && !snapshots.isEmpty()) {
      releaseSnapshot();
    } else if (roll == 99) {
      try (Store copy =
          Simulation.open(medium.over(disk.afterPowerCut(random).storage(), random), options)) {
        requireAllowed(State.Contents.of(copy).entries());
      }
    }
  }

  private void check(Store store) {
    Map<String, String> found = State.Contents.of(store).entries();
    requireAllowed(found);
    dropped += written.size() - found.size();
    written.keySet().retainAll(found.keySet());
  }

  private void requireAllowed(Map<String, String> found) {
    assertThat(found)
        .isEqualTo(
            Maps.filterEntries(
                written, each -> found.containsKey(each.getKey()) || !isRejected(each.getValue())));
  }

  private void releaseSnapshot() {
    Held held = snapshots.remove();
    try (Snapshot snapshot = held.snapshot) {
      assertThat(State.Contents.of(snapshot)).as("what a snapshot sees").isEqualTo(held.contents);
      held.contents
          .entries()
          .forEach(
              (key, value) ->
                  assertThat(State.string(snapshot.get(State.raw(key)))).isEqualTo(value));
    }
  }
}
