package dev.tegula.testing;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.time.Duration;
import java.util.Map;
import java.util.Random;

/** A {@link History} on a simulated disk, with its background work, all decided by one seed. */
public final class Simulation {
  final Dice dice;
  final Medium medium;
  final SimulatedDisk disk = new SimulatedDisk();
  final Promises promises = new Promises(State.empty());
  final History history;
  final SeededScheduler scheduler;

  private final TreeAudit audit = new TreeAudit();
  private final int idleness;
  private Runnable check = () -> {};

  /** Prepares a history of a store that has the given options, and random ones besides. */
  Simulation(long seed, Map<String, String> fixed, Medium medium) {
    this.medium = medium;
    Random random = new Random(seed);
    dice = new Dice(seed);
    idleness = dice.oneOf(1, 3, 20);
    scheduler = new SeededScheduler(seed, () -> disk.unobserved(check));
    history =
        new History(
            dice,
            promises,
            options -> {
              options.putAll(fixed);
              check = () -> {};
              Storage storage = medium.over(disk.storage(), random);
              Store store = Stores.open(storage, scheduler, Options.from(options), seed);
              check = () -> audit.check(Stores.tree(store), storage, Stores.order(store));
              return store;
            });
  }

  /** Opens a store whose background work runs only while its caller waits for it. */
  public static Store open(Storage storage, Options options) {
    return Stores.open(storage, new SeededScheduler(0, () -> {}), options);
  }

  /** Does the same, giving a new store an id. One in four ids makes hashes collide. */
  public static Store open(Storage storage, Options options, long id) {
    return Stores.open(storage, new SeededScheduler(id, () -> {}), options, id);
  }

  public static Tree tree(Store store) {
    return Stores.tree(store);
  }

  /** Perhaps lets background work go on, and then makes one call. */
  void step() {
    scheduler.advance(Duration.ofMillis(20));
    for (boolean more = dice.oneIn(idleness); more; ) {
      more = scheduler.runOne() && !dice.oneIn(3);
    }
    history.step();
  }

  /** Makes that many calls, closes the store, and checks that it has let go of everything. */
  void run(int steps) {
    for (int i = 0; i < steps; i++) {
      step();
    }
    history.close();
    disk.assertReleased();
  }
}
