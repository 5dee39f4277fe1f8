package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.WriteBatch;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.version.TreeState;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zone;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Crashes a copy of a simulation's disk, and checks what a store makes of it. Recovery is cut short
 * in turn, and the recovered store must keep a new synced write.
 */
final class Crashes {
  private static final State.Put PROBE = new State.Put("", "probe", "written after recovery", null);

  /** The odds against a second power cut at each operation of a recovery. */
  private static final int RECOVERY_ODDS = 12;

  private final Simulation simulation;

  private final Dice dice;
  private final Random random;
  private long count;
  private long repeats;
  private Throwable failure;

  Crashes(long seed, Simulation simulation) {
    this.simulation = simulation;

    this.dice = new Dice(~seed);
    this.random = new Random(dice.below(Integer.MAX_VALUE));
  }

  /** Returns at how many points the history was crashed, not counting those within recoveries. */
  long count() {
    return count;
  }

  /** Returns how many more power cuts were made during those recoveries, or just after them. */
  long repeats() {
    return repeats;
  }

  /**
   * Runs the history, and strikes before each storage operation that writes. The history is closed
   * after 300 calls, or once it has been crashed at about that many points.
   */
  void strikeAtEveryWrite(long points) {
    simulation.disk.observe(
        (operation, name) -> {
          if (operation.writes()) {
            strikeAside();
          }
        });
    for (int step = 0; step < 300 && count < points; step++) {
      simulation.step();
      rethrow();
    }
    simulation.run(0);
    rethrow();
  }

  /** Cuts the power now, and sometimes kills the process instead as well. */
  void strike() {
    count++;
    List<State> allowed = simulation.promises.afterPowerCut();
    recover(simulation.disk.afterPowerCut(random), allowed, allowed);
    if (dice.oneIn(4)) {
      recover(simulation.disk.afterKill(random), simulation.promises.afterKill(), allowed);
    }
  }

  /** Strikes from within a storage operation, where the engine would swallow a failure. */
  void strikeAside() {
    try {
      if (failure == null) {
        strike();
      }
    } catch (RuntimeException | AssertionError e) {
      failure = e;
    }
  }

  void rethrow() {
    if (failure != null) {
      throw new AssertionError("At crash point " + count + ": " + failure, failure);
    }
  }

  private void recover(SimulatedDisk disk, List<State> allowed, List<State> allowedAfterPowerCut) {
    List<SimulatedDisk> recut = new ArrayList<>();
    disk.observe(
        (operation, name) -> {
          if (operation.writes() && dice.oneIn(RECOVERY_ODDS)) {
            recut.add(disk.afterPowerCut(random));
          }
        });
    State probed;
    SimulatedDisk afterProbe;
    Storage storage = storage(disk);
    try (Store store = open(storage, disk, dice.options())) {
      State found = State.of(store);
      Promises.requireAmong(allowed, found);
      simulation.promises.requireKeyspaces(store);
      probed = found.after(List.of(PROBE));
      store.write(
          new WriteBatch().put(State.raw(PROBE.key()), State.raw(PROBE.value())), Durability.SYNC);
      disk.observe((operation, name) -> {});
      afterProbe = disk.afterPowerCut(random);
      store.flush();
      assertNoOrphans(store, storage);
    }
    disk.assertReleased();
    List<State> either = Stream.concat(allowedAfterPowerCut.stream(), Stream.of(probed)).toList();
    recut.forEach(each -> assertHolds(each, either));
    if (dice.oneIn(3)) {
      assertHolds(afterProbe, List.of(probed));
    }
  }

  private void assertHolds(SimulatedDisk disk, List<State> allowed) {
    repeats++;
    try (Store store = open(storage(disk), disk, dice.options())) {
      Promises.requireAmong(allowed, State.of(store));
    }
  }

  private Storage storage(SimulatedDisk disk) {
    return simulation.medium.over(disk.storage(), random);
  }

  /**
   * Takes mostly passing options, since a new shape or threshold would mean rewriting the whole
   * tree.
   */
  private Store open(Storage storage, SimulatedDisk disk, Map<String, String> options) {
    options.keySet().removeIf(key -> key.matches("level.*|table.*|merger"));
    if (!dice.oneIn(4)) {
      options.remove("values.threshold");
    }
    options.putAll(simulation.fixed);
    // Each task that can yield costs two thread switches, and there are thousands of recoveries.
    long seed = random.nextLong();
    SeededScheduler scheduler =
        dice.oneIn(4)
            ? SeededScheduler.interleaving(seed, () -> {})
            : new SeededScheduler(seed, () -> {});
    return Stores.open(
        new YieldingStorage(storage, scheduler),
        disk.logDirectory(),
        scheduler,
        Options.from(options).toBuilder().clock(simulation.promises.clock).build(),
        1);
  }

  static void assertNoOrphans(Store store, Storage storage) {
    store.awaitIdle();
    Set<String> present = new TreeSet<>(storage.list());
    if (Stores.logStorage(store) != Stores.storage(store)) {
      Stores.logStorage(store).list().stream()
          .filter(name -> !FileNames.isOwner(name))
          .forEach(present::add);
    }
    present.remove(FileNames.RESERVE);
    Set<String> expected = new TreeSet<>(Set.of(FileNames.MANIFEST));
    expected.addAll(Stores.valueFiles(store));
    // A retained segment that could not be synced may have gone in a power cut.
    Stores.state(store).history().segments().stream()
        .map(segment -> Stores.names(store).log(segment.number()))
        .filter(present::contains)
        .forEach(expected::add);
    for (TreeState tree : Stores.state(store).trees().values()) {
      for (Run run : tree.tree().runs().toList()) {
        expected.add(Stores.names(store).table(run.file()));
        if (run.summary() != 0) {
          expected.add(Stores.names(store).cluster(run.summary()));
        }
      }
    }
    assertThat(present).as("the files of a flushed and idle store").isEqualTo(expected);
    assertThat(store.stats().zones())
        .as("full zones that hold nothing")
        .noneMatch(zone -> zone.state() == Zone.State.FULL && zone.live() == 0);
  }
}
