package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Longs;
import dev.tegula.Change;
import dev.tegula.ChangeFeed;
import dev.tegula.Commit;
import dev.tegula.Options;
import dev.tegula.SequenceUnavailableException;
import dev.tegula.Store;
import dev.tegula.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * A replica of a simulation's store, made of a backup and the change feed. It must equal its source
 * whenever it has caught up. After a power cut it must either be refused, or go on to equal what
 * has survived.
 */
final class Replication implements AutoCloseable {
  private final Simulation simulation;
  private final Promises promises;
  private final Dice dice;
  private final Random random;
  private final boolean faulty;
  private Store replica;
  private long position;

  /** The feed that gave the replica its last commit, and stays open until another store is used. */
  private ChangeFeed kept;

  private Store keptFrom;

  /** The last commit that a feed of synced commits has given. */
  private long synced;

  private long commits;

  /**
   * {@code faulty} says whether storage fails, which may take back a write or keep the log from
   * being synced.
   */
  Replication(long seed, Simulation simulation, boolean faulty) {
    this.simulation = simulation;
    this.promises = simulation.promises;
    this.dice = new Dice(seed + 1);
    this.random = new Random(seed);
    this.faulty = faulty;
  }

  long commits() {
    return commits;
  }

  /** Catches up through the store's own feed, or else that of a follower if there is one. */
  void check(Store follower) {
    Store source = simulation.history.store();
    if (source == null || !dice.oneIn(4)) {
      return;
    }
    // On the simulated disk a follower cannot read buffered writes, which the store's own feed may
    // have given.
    boolean follows = follower != null && follower.sequence() >= position && dice.oneIn(2);
    Store feeding = follows ? follower : source;
    if (replica == null || !catchUp(feeding)) {
      startAgain(source);
    } else if (!follows) {
      assertThat(position).as("the last sequence number of the feed").isEqualTo(source.sequence());
      Promises.requireAmong(List.of(promises.current()), State.of(replica));
    } else {
      Promises.requireAmong(promises.afterKill(), State.of(replica));
    }
    readSynced(feeding);
    if (replica != null && dice.oneIn(3)) {
      cutPower();
    }
  }

  private void startAgain(Store source) {
    close();
    SimulatedDisk disk = new SimulatedDisk();
    try {
      position =
          simulation
              .restoreNewBackup(source, simulation.medium.over(disk.storage(), random))
              .sequence();
      promises.synced();
    } catch (StoreException e) {
      assertThat(faulty).as("a backup fails with %s", e).isTrue();
      return;
    }
    synced = position;
    replica = open(disk);
    Promises.requireAmong(List.of(promises.current()), State.of(replica));
  }

  private Store open(SimulatedDisk disk) {
    return Simulation.open(
        simulation.medium.over(disk.storage(), random),
        Options.builder().clock(promises.clock).build());
  }

  /** Returns false if the replica must start again. */
  private boolean catchUp(Store source) {
    try {
      if (!source.equals(keptFrom)) {
        closeFeed();
        kept = source.changes(position);
        keptFrom = source;
      }
      for (Commit commit = kept.poll(Duration.ZERO);
          commit != null;
          commit = kept.poll(Duration.ZERO)) {
        assertThat(commit.sequence()).as("the next sequence number").isGreaterThan(position);
        position = commit.sequence();
        commits++;
        if (commit.isBatch()) {
          replica.write(commit.toBatch(replica));
        } else if (!(commit.changes().get(0) instanceof Change.DropKeyspace drop)) {
          return false;
        } else if (replica.keyspaces().contains(drop.keyspace())) {
          replica.dropKeyspace(drop.keyspace());
        }
      }
      return true;
    } catch (SequenceUnavailableException e) {
      assertThat(faulty).as("a feed fails with %s", e).isTrue();
      return false;
    }
  }

  private void readSynced(Store source) {
    try (ChangeFeed feed = source.syncedChanges(synced)) {
      for (Commit commit = feed.poll(Duration.ZERO);
          commit != null;
          commit = feed.poll(Duration.ZERO)) {
        synced = commit.sequence();
      }
    } catch (SequenceUnavailableException e) {
      assertThat(faulty).as("a feed of synced commits fails with %s", e).isTrue();
    }
  }

  private void cutPower() {
    try (Store survivor = open(simulation.disk.afterPowerCut(random))) {
      assertThat(survivor.sequence())
          .as("the last commit to survive, against the last shown as synced")
          .isGreaterThanOrEqualTo(synced);
      boolean lost = survivor.sequence() < position;
      // These would take the numbers of the lost writes, if numbers were used again.
      for (long i = Math.min(50, position - survivor.sequence()); i >= 0; i--) {
        survivor.put(State.raw("after the cut"), Longs.toByteArray(i));
      }
      try (ChangeFeed feed = survivor.changes(position)) {
        assertThat(lost).as("a feed goes on from a lost commit").isFalse();
        replay(feed, State.of(replica))
            .ifPresent(state -> Promises.requireAmong(List.of(state), State.of(survivor)));
      } catch (SequenceUnavailableException e) {
        assertThat(lost || faulty).as("a feed after a power cut fails with %s", e).isTrue();
      }
    }
  }

  /** Applies a feed's changes to a model, unless they include a bulk load. */
  private Optional<State> replay(ChangeFeed feed, State start) {
    State state = start;
    for (Commit commit = feed.poll(Duration.ZERO);
        commit != null;
        commit = feed.poll(Duration.ZERO)) {
      for (Change change : commit.changes()) {
        if (change instanceof Change.Load) {
          return Optional.empty();
        }
        state = state.after(List.of(writeOf(change))).at(promises.clock.instant());
      }
    }
    return Optional.of(state);
  }

  private State.Write writeOf(Change change) {
    String keyspace = change.keyspace();
    if (change instanceof Change.Put put) {
      return new State.Put(
          keyspace, State.string(put.key()), State.string(put.value()), put.expiry().orElse(null));
    } else if (change instanceof Change.Delete delete) {
      return new State.Put(keyspace, State.string(delete.key()), null, null);
    } else if (change instanceof Change.Merge merge) {
      return new State.Merge(
          keyspace,
          State.string(merge.key()),
          State.string(merge.operand()),
          merge.expiry().orElse(null),
          simulation.dice.sums());
    } else if (change instanceof Change.DeleteRange range) {
      return new State.Erase(keyspace, State.string(range.from()), State.string(range.to()));
    }
    return State.Erase.all(keyspace);
  }

  private void closeFeed() {
    if (kept != null) {
      kept.close();
      kept = null;
      keptFrom = null;
    }
  }

  @Override
  public void close() {
    closeFeed();
    if (replica != null) {
      replica.close();
      replica = null;
    }
  }
}
