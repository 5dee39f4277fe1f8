package dev.tegula.internal.background;

import dev.tegula.StoreException;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.table.FilterSummaries;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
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
 * <p>{@link JobScheduler}'s lock guards all state here, and every call to the strategy. A plan's
 * inputs are busy from its start to its end. The engine's own {@link MarkedForCompaction} run
 * alone, so the only busy runs that a strategy sees are those of its plans.
 */
public final class CompactionScheduler {
  private final Workshop shop;
  private final JobScheduler background;
  private final SpaceManager space;
  private final CompactionStrategy strategy;
  private final ReadSampler sampler;
  private final int threads;
  private final MarkedForCompaction scrubs;
  private final List<Plan> running = new ArrayList<>();
  private boolean scrubbing;

  /** The purges that have been asked for, served in order. */
  private final Deque<Purge> purges = new ArrayDeque<>();

  private record Deferred(long sequence, Plan.Sample sample, Waste waste) {}

  private final Deque<Deferred> deferred = new ArrayDeque<>();

  private static final class Purge {
    final long sequence;
    final @Nullable Span span;
    final BooleanSupplier enough;

    /** Fixed once the jobs that began before the request, under older snapshots, have ended. */
    @Nullable Horizon horizon;

    Purge(long sequence, @Nullable Span span, BooleanSupplier enough) {
      this.sequence = sequence;
      this.span = span;
      this.enough = enough;
    }
  }

  public CompactionScheduler(
      Workshop shop, CompactionStrategy strategy, ReadSampler sampler, Config config) {
    this.shop = shop;
    this.background = shop.background();
    this.space = shop.space();
    this.strategy = strategy;
    this.sampler = sampler;
    this.threads = config.get(Shape.COMPACTION_THREADS);
    this.scrubs = new MarkedForCompaction(config.threshold(), config.get(Shape.TABLE_SIZE));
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
    Purge purge = new Purge(sequence, null, () -> false);
    background.change(() -> purges.add(purge));
    try {
      background.await(() -> !purges.contains(purge));
    } finally {
      background.change(() -> purges.remove(purge));
    }
  }

  /**
   * Starts the same for a span, or all keys, to be given up once it has done enough. Returns a test
   * of its end.
   */
  public BooleanSupplier startPurge(long sequence, @Nullable Span span, BooleanSupplier enough) {
    Purge purge = new Purge(sequence, span, enough);
    background.change(() -> purges.add(purge));
    return () -> !purges.contains(purge);
  }

  /** Sets the runs to rewrite in place, which wait for other work unless they are urgent. */
  public void scrub(List<Run> runs, boolean urgent) {
    background.change(() -> scrubs.replace(runs, urgent));
  }

  private Tree tree() {
    return space.tree().whileRunning(running);
  }

  private void dispatch() {
    JobQueue lane = background.compactions;
    if (lane.running == 0) {
      running.clear(); // A full heap may have come between claiming runs and starting their job.
      scrubbing = false;
    }
    try {
      if (strategy instanceof ReadWatcher watcher) {
        sampler.drain(run -> watcher.passedThrough(run, ReadSampler.WEIGHT));
      }
      while (!deferred.isEmpty() && deferred.element().sequence <= shop.snapshots().oldest()) {
        Deferred due = deferred.remove();
        strategy.sampled(due.sample, due.waste);
      }
      while (lane.hasRoom(threads) && !scrubbing && !background.isClosing()) {
        Tree tree = tree();
        Optional<Plan> plan = choose(tree);
        if (plan.isEmpty() || !start(CheckedPlan.of(plan.get(), tree))) {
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
    CompactionJob job =
        new CompactionJob(
            shop, checked, scrubbing && space.hasRoomToConvert() ? scrubs.conversion : null);
    Consumer<LongConsumer> work =
        plan instanceof Plan.Sample sample ? unused -> sample(sample, job) : job::run;
    running.add(plan);
    if (!space.tryStart(background.compactions, job.size(), work, () -> running.remove(plan))) {
      running.remove(plan);
      return false;
    }
    return true;
  }

  /** A purge comes first, except while writers are held up. */
  private Optional<Plan> choose(Tree tree) {
    boolean idle = background.compactions.running == 0;
    purges.removeIf(purge -> purge.enough.getAsBoolean());
    for (Purge purge = purges.peek(); purge != null; purge = purges.peek()) {
      if (purge.horizon == null && idle) {
        purge.horizon = horizonOf(purge);
      }
      Horizon horizon = purge.horizon;
      if (horizon == null) {
        return Optional.empty();
      }
      Optional<Plan> urgent = strategy.stalls(tree) ? next(tree) : Optional.empty();
      Optional<Plan> plan = urgent.or(() -> strategy.purge(tree, horizon));
      if (plan.isPresent() || !idle) {
        return plan;
      }
      purges.remove();
    }
    boolean scrubFirst = scrubs.isUrgent() && !strategy.stalls(tree);
    Optional<Plan> plan = scrubFirst ? Optional.empty() : next(tree);
    if (plan.isPresent() || !idle) {
      return plan;
    }
    plan = scrubs.take(tree);
    scrubbing = plan.isPresent();
    return scrubbing || !scrubFirst ? plan : next(tree);
  }

  /** A summary gives nothing back, so it may not use the room that is kept for merges. */
  private Optional<Plan> next(Tree tree) {
    return strategy
        .next(tree)
        .filter(
            plan ->
                !(plan instanceof Plan.Summarize)
                    || space.spare() > FilterSummaries.sizeFor(plan.inputs()));
  }

  private Horizon horizonOf(Purge purge) {
    Span span = purge.span;
    Visibility visibility = shop.snapshots().over(shop.readStates().version());
    boolean hashed = visibility.order().isHashed();
    return new Horizon(
        purge.sequence,
        shop.versions().nextRun(),
        run -> span == null || span.overlaps(run.span()),
        run ->
            RunNotes.of(run).firstExpiry() <= visibility.now()
                || visibility.ranges().affect(run, hashed, purge.sequence));
  }

  /** What snapshots keep is reported as well, once they have closed. */
  private void sample(Plan.Sample sample, CompactionJob job) {
    long sequence = shop.readStates().version().flushed();
    Waste now = job.sample(true);
    Waste later = shop.snapshots().count() == 0 ? now : job.sample(false);
    background.change(
        () -> {
          strategy.sampled(sample, now);
          if (!later.equals(now)) {
            deferred.add(new Deferred(sequence, sample, later));
          }
        });
  }
}
