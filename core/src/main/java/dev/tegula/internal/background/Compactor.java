package dev.tegula.internal.background;

import dev.tegula.StoreException;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.view.ReadSampler;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Waste;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks the strategy for plans, checks them, and runs several at once.
 *
 * <p>{@link Background}'s lock guards all state here, and every call to the strategy. A plan's
 * inputs are busy from its start to its end.
 */
public final class Compactor {
  private final Workshop shop;
  private final Background background;
  private final Catalog catalog;
  private final CompactionStrategy strategy;
  private final int threads;

  private final Space space;
  private final ReadSampler sampler;
  private final List<Plan> running = new ArrayList<>();

  /** The full compactions that have been asked for, served in order. */
  private final Deque<Purge> purges = new ArrayDeque<>();

  private static final class Purge {
    final long sequence;
    final BooleanSupplier enough;

    /** Fixed once the jobs that began before the request, under older snapshots, have ended. */
    @Nullable Horizon horizon;

    Purge(long sequence, BooleanSupplier enough) {
      this.sequence = sequence;
      this.enough = enough;
    }
  }

  public Compactor(Workshop shop, CompactionStrategy strategy, ReadSampler sampler, int threads) {
    this.background = shop.background();
    this.catalog = shop.catalog();
    this.shop = shop;
    this.space = shop.space();
    this.strategy = strategy;
    this.sampler = sampler;
    this.threads = threads;
    background.addDispatcher(this::dispatch);
  }

  /** Returns whether writers should wait. With no job running, there is nothing to wait for. */
  public boolean stalls() {
    return background.read(() -> background.compactions.running > 0 && strategy.stalls(tree()));
  }

  /** Returns the level for a flushed run: what the strategy wants, if nothing is in the way. */
  int levelFor(Span span) {
    return background.read(
        () -> {
          Tree tree = tree();
          return CheckedPlan.landing(tree, span, strategy.levelFor(tree, span));
        });
  }

  /** Compacts until nothing that was obsolete at a flushed sequence number is left. */
  public void purge(long sequence) {
    Purge purge = new Purge(sequence, () -> false);
    background.change(() -> purges.add(purge));
    try {
      background.await(() -> !purges.contains(purge));
    } finally {
      background.change(() -> purges.remove(purge));
    }
  }

  /** Starts the same, to be given up once it has done enough, and returns a test of its end. */
  public BooleanSupplier startPurge(long sequence, BooleanSupplier enough) {
    Purge purge = new Purge(sequence, enough);
    background.change(() -> purges.add(purge));
    return () -> !purges.contains(purge);
  }

  private Tree tree() {
    return space.tree().whileRunning(running);
  }

  private void dispatch() {
    Lane lane = background.compactions;
    if (lane.running == 0) {
      running.clear(); // A full heap may have come between claiming runs and starting their job.
    }
    try {
      if (strategy instanceof ReadWatcher watcher) {
        sampler.drain(run -> watcher.passedThrough(run, ReadSampler.WEIGHT));
      }
      while (lane.hasRoom(threads) && !background.isClosing()) {
        Tree tree = tree();
        Optional<Plan> plan = choose(tree);
        if (plan.isEmpty()) {
          return;
        }
        CheckedPlan checked = CheckedPlan.of(plan.get(), tree);
        if (!start(checked)) {
          return;
        }
      }
    } catch (RuntimeException | Error e) {
      background.fail(
          lane,
          new StoreException(
              "Planning with " + strategy.getClass().getName() + " failed: " + e, e));
    }
  }

  /** Starts a plan, unless it must wait for room. */
  private boolean start(CheckedPlan checked) {
    Plan plan = checked.plan();
    Compaction job = new Compaction(shop, checked);
    Consumer<LongConsumer> work =
        plan instanceof Plan.Sample sample ? unused -> report(sample, job.sample()) : job::run;
    running.add(plan);
    if (!space.tryStart(background.compactions, job.size(), work, () -> running.remove(plan))) {
      running.remove(plan);
      return false;
    }
    return true;
  }

  /** A full compaction comes first, except while writers are held up. */
  private Optional<Plan> choose(Tree tree) {
    boolean idle = background.compactions.running == 0;
    purges.removeIf(purge -> purge.enough.getAsBoolean());
    for (Purge purge = purges.peek(); purge != null; purge = purges.peek()) {
      if (purge.horizon == null && idle) {
        purge.horizon = new Horizon(purge.sequence, catalog.nextRun());
      }
      Horizon horizon = purge.horizon;
      if (horizon == null) {
        return Optional.empty();
      }
      Optional<Plan> urgent = strategy.stalls(tree) ? strategy.next(tree) : Optional.empty();
      Optional<Plan> plan = urgent.or(() -> strategy.purge(tree, horizon));
      if (plan.isPresent() || !idle) {
        return plan;
      }
      purges.remove();
    }
    return strategy.next(tree);
  }

  private void report(Plan.Sample sample, Waste waste) {
    background.change(() -> strategy.sampled(sample, waste));
  }
}
