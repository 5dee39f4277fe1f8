package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.Store;
import dev.tegula.Stores;
import java.util.List;
import java.util.Map;

/**
 * A follower of a simulation's store. It must keep its moment until it is refreshed, and then have
 * all that was logged.
 */
final class Following implements AutoCloseable {
  private final Simulation simulation;
  private final Promises promises;
  private final Dice dice;
  private final long seed;
  private final SimulatedDisk backups = new SimulatedDisk();
  private Store follower;
  private State seen;
  private Snapshot snapshot;
  private State inSnapshot;

  /** The handles that the follower had when the snapshot was taken, by name. */
  private Map<String, Keyspace> atSnapshot;

  private long refreshes;
  private Throwable failure;

  Following(long seed, Simulation simulation) {
    this.seed = seed;
    this.simulation = simulation;
    this.promises = simulation.promises;
    this.dice = new Dice(~seed);
  }

  /** Returns the follower, once the store has been opened. */
  Store follower() {
    return follower;
  }

  /** Checks from within a storage operation, where the engine would swallow a failure. */
  void checkAside() {
    try {
      if (failure == null && follower != null && dice.oneIn(4)) {
        check();
      }
    } catch (RuntimeException | AssertionError e) {
      failure = e;
    }
  }

  /** Lets the writer take several steps between some refreshes. */
  void checkSometimes() {
    if (!dice.oneIn(3)) {
      check();
    }
  }

  void check() {
    if (failure != null) {
      throw new AssertionError("During a storage operation: " + failure, failure);
    }
    if (follower == null || dice.oneIn(200)) {
      if (follower != null || simulation.history.store() != null) {
        reopen();
      }
    } else {
      Promises.requireAmong(List.of(seen.at(promises.clock.instant())), State.of(follower));
      follower.refresh();
    }
    if (follower != null) {
      refreshes++;
      seen = State.of(follower);
      Promises.requireAmong(promises.afterKill(), seen);
      checkSnapshot();
      if (dice.oneIn(40)) {
        follower.verify();
      }
      if (dice.oneIn(20)) {
        checkCopy();
      }
    }
  }

  private void reopen() {
    close();
    Options options =
        Options.builder()
            .clock(promises.clock)
            .readMode(dice.oneOf(List.of("mapped", "positional")))
            .build();
    follower =
        Stores.follow(
            simulation.disk.follower(), new SeededScheduler(seed, () -> {}), options, seed);
  }

  private void checkSnapshot() {
    if (snapshot == null) {
      snapshot = follower.snapshot();
      inSnapshot = seen;
      atSnapshot = Maps.toMap(follower.keyspaces(), follower::keyspace);
    } else if (dice.oneIn(8)) {
      assertThat(State.Contents.of(snapshot))
          .as("what a follower's snapshot sees after refreshes")
          .isEqualTo(inSnapshot.in(""));
      for (String name : follower.keyspaces()) {
        Keyspace keyspace = follower.keyspace(name);
        boolean existed =
            atSnapshot.containsKey(name) && Stores.isSame(atSnapshot.get(name), keyspace);
        assertThat(State.Contents.of(snapshot.in(keyspace)))
            .as("what a follower's snapshot sees of '%s' after refreshes", name)
            .isEqualTo(existed ? inSnapshot.in(name) : State.Contents.empty());
      }
      snapshot.close();
      snapshot = null;
    }
  }

  private void checkCopy() {
    SimulatedDisk copy = new SimulatedDisk();
    if (dice.oneIn(2)) {
      Stores.checkpoint(follower, copy.storage());
    } else {
      Stores.restore(
          backups.storage(), Stores.backUp(follower, backups.storage()).id(), copy.storage());
    }
    try (Store store =
        Simulation.open(copy.storage(), Options.builder().clock(promises.clock).build())) {
      Promises.requireAmong(List.of(seen), State.of(store));
      assertThat(store.sequence())
          .as("the sequence number of a follower's copy")
          .isEqualTo(follower.sequence());
    }
  }

  long refreshes() {
    return refreshes;
  }

  @Override
  public void close() {
    snapshot = null;
    if (follower != null) {
      follower.close();
    }
  }
}
