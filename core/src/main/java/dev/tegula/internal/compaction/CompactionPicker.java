package dev.tegula.internal.compaction;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.table.FilterSummaries;
import dev.tegula.internal.version.VersionSet;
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
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a tree's next compaction: a step of a {@link Purge}, the strategy's plan, or the rewrite
 * of a run that is {@link MarkedForCompaction}.
 *
 * <p>It owns the strategy, and makes every call to it under the monitor. Only background threads
 * take the monitor, and other threads may call only {@link #add}. A plan's inputs are busy from the
 * start of its job to the end. Marked runs are rewritten alone, so the only busy runs that the
 * strategy sees are those of its own plans.
 */
public final class CompactionPicker {
  /** A plan to run, and how it should move values between tables and blob files, if at all. */
  record Choice(CheckedPlan checked, BlobConverter.@Nullable Rule conversion) {}

  /** What a sample will have found once the snapshots before a sequence number have closed. */
  private record DeferredSample(long sequence, Plan.Sample sample, Waste waste) {}

  private final CompactionStrategy strategy;
  private final VersionSet versions;
  private final Snapshots snapshots;
  private final SpaceManager space;
  private final MarkedForCompaction marked;
  private final Queue<Purge> purges = new ConcurrentLinkedQueue<>();
  private final Queue<DeferredSample> deferred = new ArrayDeque<>();
  private final List<Plan> running = new ArrayList<>();
  private boolean rewritingMarked;
  private @Nullable Tree measured;

  public CompactionPicker(
      Config config, VersionSet versions, Snapshots snapshots, SpaceManager space) {
    this.strategy = config.newStrategy();
    this.versions = versions;
    this.snapshots = snapshots;
    this.space = space;
    this.marked = new MarkedForCompaction(config.threshold(), config.get(Shape.TABLE_SIZE));
  }

  public boolean watchesReads() {
    return strategy instanceof ReadWatcher;
  }

  void add(Purge purge) {
    purges.add(purge);
  }

  synchronized void mark(List<Run> runs, boolean urgent) {
    marked.replace(runs, urgent);
  }

  /**
   * Takes in what has happened since the last call, before the next picks. Returns whether some
   * sample is still waiting for snapshots to close.
   */
  synchronized boolean refresh(ReadSampler reads, boolean anyRunning) {
    if (!anyRunning) {
      running.clear(); // A full heap may have come between picking a plan and starting its job.
      rewritingMarked = false;
    }
    purges.stream()
        .filter(purge -> purge.enough.getAsBoolean())
        .forEach(purge -> purge.ended = true);
    purges.removeIf(Purge::hasEnded);
    Tree tree = versions.current().tree();
    if (!space.isUnlimited() && tree != measured) {
      space.setLargestPlan(strategy.largestPlan(onZones(tree)));
      measured = tree;
    }
    if (strategy instanceof ReadWatcher watcher) {
      reads.drain(run -> watcher.passedThrough(run, ReadSampler.WEIGHT));
    }
    while (!deferred.isEmpty() && deferred.element().sequence <= snapshots.oldest()) {
      DeferredSample due = deferred.remove();
      strategy.sampled(due.sample, due.waste);
    }
    return !deferred.isEmpty();
  }

  /** Returns the next compaction, whose inputs are busy until {@link #release}. */
  synchronized Optional<Choice> pick() {
    if (rewritingMarked) {
      return Optional.empty();
    }
    Tree tree = tree();
    Optional<CheckedPlan> checked = choose(tree).map(plan -> CheckedPlan.of(plan, tree));
    checked.ifPresent(chosen -> running.add(chosen.plan()));
    boolean converts = rewritingMarked && marked.conversion.fitsIn(space);
    return checked.map(chosen -> new Choice(chosen, converts ? marked.conversion : null));
  }

  synchronized void release(Choice choice) {
    running.remove(choice.checked.plan());
    rewritingMarked = false;
  }

  /** A purge comes first, except while writers are stalled. */
  private Optional<Plan> choose(Tree tree) {
    boolean idle = running.isEmpty();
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
      purges.remove().ended = true;
    }
    boolean markedFirst = marked.isUrgent() && !strategy.stalls(tree);
    Optional<Plan> plan = markedFirst ? Optional.empty() : next(tree);
    if (plan.isPresent() || !idle) {
      return plan;
    }
    plan = marked.take(tree);
    rewritingMarked = plan.isPresent();
    return rewritingMarked || !markedFirst ? plan : next(tree);
  }

  /** Writing a summary frees nothing, so it may not use the space that is kept for merges. */
  private Optional<Plan> next(Tree tree) {
    Predicate<Plan> fits = plan -> space.spare() > FilterSummaries.sizeFor(plan.inputs());
    return strategy.next(tree).filter(plan -> !(plan instanceof Plan.Summarize) || fits.test(plan));
  }

  private Horizon horizonOf(Purge purge) {
    Span span = purge.span;
    Visibility visibility = snapshots.over(versions.current());
    boolean hashed = visibility.order().isHashed();
    return new Horizon(
        purge.sequence,
        versions.nextRun(),
        run -> span == null || span.overlaps(run.span()),
        run ->
            RunNotes.of(run).firstExpiry() <= visibility.now()
                || visibility.ranges().affect(run, hashed, purge.sequence));
  }

  /** Returns whether writers should wait, which is pointless if no compaction is running. */
  synchronized boolean stalls() {
    return !running.isEmpty() && strategy.stalls(tree());
  }

  /** Returns the level for a flushed run: the strategy's choice, if nothing is in the way. */
  public synchronized int levelFor(Span span) {
    Tree tree = tree();
    return CheckedPlan.landing(tree, span, strategy.levelFor(tree, span));
  }

  /** Reports a sample now, and again without what snapshots keep, once those have closed. */
  synchronized void sampled(Plan.Sample sample, long sequence, Waste now, Waste later) {
    strategy.sampled(sample, now);
    if (!later.equals(now)) {
      deferred.add(new DeferredSample(sequence, sample, later));
    }
  }

  private Tree tree() {
    return onZones(versions.current().tree()).whileRunning(running);
  }

  private Tree onZones(Tree tree) {
    return space
        .zones()
        .map(zones -> tree.on(new TableZoning(zones, versions.tableFiles.names)))
        .orElse(tree);
  }

  @Override
  public String toString() {
    return strategy.getClass().getName();
  }
}
