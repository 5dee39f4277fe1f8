package dev.tegula.testing;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.spi.Tree;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/** A {@link History} on a simulated disk, with its background work, all decided by one seed. */
final class Simulation {
  final Dice dice;
  final SimulatedDisk disk = new SimulatedDisk();
  final Promises promises = new Promises(State.empty());
  final History history;
  final SeededScheduler scheduler;

  private final TreeAudit audit = new TreeAudit(disk.inspect());
  private final int idleness;
  private Supplier<Tree> tree;

  /** Prepares a history of a store that has the given options, and random ones besides. */
  Simulation(long seed, Map<String, String> fixed) {
    dice = new Dice(seed);
    idleness = dice.oneOf(1, 3, 20);
    scheduler = new SeededScheduler(seed, this::audit);
    history =
        new History(
            dice,
            promises,
            options -> {
              options.putAll(fixed);
              tree = null;
              Store store = Stores.open(disk.storage(), scheduler, Options.from(options));
              tree = () -> Stores.tree(store);
              return store;
            });
  }

  private void audit() {
    if (tree != null) {
      audit.check(tree.get());
    }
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
