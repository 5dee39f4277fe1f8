package dev.tegula.testing;

import dev.tegula.Backup;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/**
 * A {@link History} on a simulated disk, with its background work, all decided by one seed. Jobs
 * are suspended part of the way through, so the history's calls and other jobs run in the middle of
 * them.
 */
public final class Simulation implements History.Stage {
  final Dice dice;
  final Medium medium;
  final SimulatedDisk disk = new SimulatedDisk();
  final Promises promises = new Promises(State.empty());
  final History history;
  final SeededScheduler scheduler;

  /** The options that each open gets, whatever the dice say. */
  Map<String, String> fixed;

  private final SimulatedDisk backups = new SimulatedDisk();
  private final long seed;
  private final Random random;
  private final TreeAudit audit = new TreeAudit();
  private final int idleness;
  private Runnable check = () -> {};

  /** Prepares a history of a store that has the given options, and random ones besides. */
  Simulation(long seed, Map<String, String> fixed, Medium medium) {
    this.seed = seed;
    this.fixed = fixed;
    this.medium = medium;
    random = new Random(seed);
    dice = new Dice(seed);
    idleness = dice.oneOf(1, 3, 20);
    scheduler = SeededScheduler.interleaving(seed, () -> disk.unobserved(check));
    history = new History(dice, promises, this);
  }

  @Override
  public Store open(Options options) {
    Options.Builder builder = options.toBuilder();
    fixed.forEach(builder::set);
    check = () -> {};
    Storage storage = medium.over(disk.storage(), random);
    Store store =
        Stores.open(
            new YieldingStorage(storage, scheduler),
            disk.logDirectory(),
            scheduler,
            builder.build(),
            seed);
    check = () -> audit.check(Stores.state(store), storage);
    return store;
  }

  /** The copy is opened after a power cut, since it is promised to be durable. */
  @Override
  public Store copy(Store store, Optional<Options> conversion) {
    SimulatedDisk other = new SimulatedDisk();
    Storage target = medium.over(other.storage(), random);
    if (conversion.isPresent()) {
      Stores.convert(store, target, new SeededScheduler(seed, () -> {}), conversion.get(), seed);
    } else if (random.nextBoolean()) {
      Stores.checkpoint(store, target);
    } else {
      restoreNewBackup(store, target);
    }
    return open(
        medium.over(other.afterPowerCut(random).storage(), random),
        Options.builder().clock(promises.clock).readOnly(true).build());
  }

  /** Returns the backup, which has what it can from the earlier ones. */
  Backup restoreNewBackup(Store store, Storage target) {
    Backup made = Stores.backUp(store, backups.storage());
    Stores.restore(backups.afterPowerCut(random).storage(), made.id(), target);
    return made;
  }

  /** Opens a store whose background work runs only while its caller waits for it. */
  public static Store open(Storage storage, Options options) {
    return open(storage, options, 1);
  }

  /** Does the same, giving a new store an id. One in four ids makes hashes collide. */
  public static Store open(Storage storage, Options options, long id) {
    return Stores.open(storage, new SeededScheduler(id, () -> {}), options, id);
  }

  /** A store, and a way to let time pass for its background work, as a retry needs. */
  public record Opened(Store store, Consumer<Duration> letPass) {}

  public static Opened openWithTime(Storage storage, Options options) {
    SeededScheduler scheduler = new SeededScheduler(1, () -> {});
    return new Opened(
        Stores.open(storage, scheduler, options),
        time -> {
          scheduler.advance(time);
          while (scheduler.runOne()) {}
        });
  }

  public static Tree tree(Store store) {
    return Stores.tree(store);
  }

  /**
   * Runs a history under one strategy and then another, cutting the power as the second takes over.
   * Returns the number of cuts.
   */
  public static long changeStrategy(long seed, String from, String to, Medium medium) {
    Simulation simulation = new Simulation(seed, Map.of("strategy", from), medium);
    simulation.run(120);
    simulation.fixed = Map.of("strategy", to, "strategy.change", "true");
    Crashes crashes = new Crashes(seed, simulation);
    simulation.disk.observe(
        (operation, name) -> {
          if (operation.writes() && simulation.random.nextInt(10) == 0 && crashes.count() < 8) {
            crashes.strikeAside();
          }
        });
    simulation.run(120);
    crashes.rethrow();
    crashes.strike();
    return crashes.count();
  }

  /** Perhaps lets background work go on, and then makes one call. */
  void step() {
    scheduler.advance(Duration.ofMillis(20));
    for (boolean more = dice.oneIn(idleness); more; ) {
      more = scheduler.runOne() && !dice.oneIn(3);
    }
    history.step();
  }

  /** Returns whether any of that many calls ends with a job suspended inside the named class. */
  boolean suspendsIn(String className, int steps) {
    boolean suspended = false;
    for (int i = 0; i < steps && !suspended; i++) {
      step();
      suspended = scheduler.isSuspendedIn(className);
    }
    run(0);
    return suspended;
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
