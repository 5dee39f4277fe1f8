package dev.tegula.testing;

import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.internal.io.FileNames;
import dev.tegula.testing.SimulatedDisk.Operation;
import java.time.Duration;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Takes a simulation through outages: one kind of operation or all fail, once or from then on, or
 * space runs out. Power cuts fall among them, and after each outage writes must resume unaided.
 */
final class Faults implements SimulatedDisk.Observer {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Simulation simulation;
  private final Dice dice;
  private final Crashes crashes;
  private BiPredicate<Operation, String> failing = (operation, name) -> false;
  private int spared;
  private int toFail;
  private boolean suspended;
  private long injected;
  private Runnable afterEachStep = () -> {};
  private Runnable afterLastOutage = () -> {};

  Faults(Simulation simulation, Crashes crashes) {
    this.simulation = simulation;
    this.dice = simulation.dice;
    this.crashes = crashes;
    simulation.disk.observe(this);
  }

  @Override
  public void before(Operation operation, String name) {
    if (!suspended && toFail > 0 && failing.test(operation, name) && spared-- <= 0) {
      toFail--;
      throw new StoreException("A simulated failure to " + operation + " " + name + ".");
    }
  }

  /** Has a check run after each call, with storage working, and a step that ends it. */
  Faults checking(Runnable check, Runnable end) {
    afterLastOutage = end;
    afterEachStep = check;
    return this;
  }

  /** Runs that many outages, and returns how many calls failed. */
  long run(int outages) {
    for (int i = 0; i < outages; i++) {
      boolean full = dice.oneIn(4);
      if (full) {
        simulation.disk.reportSpace(dice.oneIn(2));
        simulation.disk.limitSpace(dice.below(dice.oneOf(10, 1000, 20_000, 400_000)));
      } else {
        failing = anyFault();
        spared = dice.below(dice.oneOf(2, 20));
        toFail = dice.oneOf(1, 1, Integer.MAX_VALUE);
      }
      endure(full ? StoreFullException.class : StoreException.class);
      simulation.disk.unlimitSpace();
      toFail = 0;
      resume();
    }
    afterLastOutage.run();
    simulation.run(20);
    return injected;
  }

  private BiPredicate<Operation, String> anyFault() {
    if (simulation.medium.isDirectory() && dice.oneIn(3)) {
      // These leave a version edit that can be read, but that the store takes back.
      Operation kind = dice.oneOf(List.of(Operation.APPEND, Operation.FLUSH, Operation.SYNC));
      return (operation, name) -> operation == kind && name.startsWith(FileNames.MANIFEST);
    }
    Operation kind = dice.oneOf(List.of(Operation.values()));
    return dice.oneIn(3) ? (operation, name) -> true : (operation, name) -> operation == kind;
  }

  private void endure(Class<? extends StoreException> expected) {
    for (int steps = dice.oneOf(10, 60); steps > 0; steps--) {
      try {
        if (dice.oneIn(40)) {
          simulation.history.close();
        } else {
          simulation.step();
        }
      } catch (StoreException e) {
        if (e.getClass() != expected) {
          throw e;
        }
        injected++;
        suspended = true;
        simulation.history.afterFailure();
        suspended = false;
      }
      suspended = true;
      afterEachStep.run();
      suspended = false;
      if (dice.oneIn(25)) {
        crashes.strike();
      }
    }
  }

  /**
   * For each keyspace, one write may still be told of a failure that has passed. Then it must
   * succeed.
   */
  private void resume() {
    simulation.scheduler.runFor(PATIENCE);
    for (int excused = dice.allKeyspaces().size(); ; excused--) {
      try {
        simulation.history.stepWriting();
        break;
      } catch (StoreException e) {
        if (excused == 0) {
          throw e;
        }
        simulation.history.afterFailure();
      }
    }
    afterEachStep.run();
    crashes.strike();
  }
}
