package dev.tegula.internal.compaction;

import dev.tegula.StoreFullException;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Key;
import dev.tegula.spi.Leveling;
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
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a tree's next compaction: a step of a {@link Purge}, the strategy's plan, or the rewrite
 * of a run that is {@link MarkedForCompaction}.
 *
 * <p>It owns the strategy, and makes every call to it under the monitor. Only background threads
 * take the monitor, and other threads may call only {@link #add} and {@link #readOnlyBacklog}. A
 * plan's inputs are busy from the start of its job to the end. Marked runs are rewritten alone, so
 * the only busy runs that the strategy sees are those of its own plans.
 */
public final class CompactionPicker {

  /** What a sample will have found once the snapshots before a sequence number have closed. */
  private record DeferredSample(long sequence, Plan.Sample sample, Waste waste) {}

  public final ValueSeparation separation;
  private final CompactionStrategy strategy;
  private final TreeVersions versions;
  private final ReadStates readStates;
  private final Snapshots snapshots;
  private final SpaceManager space;
  private final Leveling leveling;
  private final SpaceShortage shortage;
  private final MarkedForCompaction marked;
  private final Queue<Purge> purges = new ConcurrentLinkedQueue<>();
  private final Queue<DeferredSample> deferred = new ArrayDeque<>();
  private final List<Plan> running = new ArrayList<>();
  private boolean rewritingMarked;
  private @Nullable Version measured;

  public CompactionPicker(
      Config config,
      TreeVersions versions,
      ReadStates readStates,
      Snapshots snapshots,
      SpaceManager space,
      BlobConverter.Rule conversion,
      LongSupplier nanoTime) {
    this.strategy = config.newStrategy();
    this.separation = new ValueSeparation(config, conversion, space.isZoned());
    this.versions = versions;
    this.readStates = readStates;
    this.snapshots = snapshots;
    this.space = space;
    this.leveling = new Leveling(config);
    this.shortage = new SpaceShortage(space, nanoTime);
    this.marked = new MarkedForCompaction(conversion, space, config.get(Shape.TABLE_SIZE));
  }

  boolean watchesReads() {
    return strategy instanceof ReadWatcher;
  }

  void add(Purge purge) {
    purges.add(purge);
  }

  synchronized void mark(List<MarkedForCompaction.Mark> marks, boolean urgent) {
    marked.replace(marks, urgent);
  }

  /**
   * Updates the picker with what has happened since the last call. It must precede each round of
   * picks. Returns whether some work is waiting for snapshots to close or for space.
   */
  synchronized boolean refresh(ReadSampler reads, boolean anyRunning) {
    if (!anyRunning) {
      running.clear(); // An OutOfMemoryError may have kept a picked plan from starting.
      rewritingMarked = false;
    }
    purges.stream()
        .filter(purge -> purge.enough.getAsBoolean())
        .forEach(purge -> purge.ended = true);
    purges.removeIf(Purge::hasEnded);
    measure(versions.current());
    reads.drain(this::report);
    while (!deferred.isEmpty() && deferred.element().sequence <= snapshots.oldest()) {
      DeferredSample due = deferred.remove();
      strategy.sampled(due.sample, due.waste);
    }
    return shortage.lasts(settled()) || !deferred.isEmpty();
  }

  private void report(ReadSampler.Sample sample) {
    Tree tree = versions.current().tree();
    boolean cold = versions.tableFiles.factory.reads().pageFaults().isCold();
    if (sample instanceof ReadSampler.ScannedValue value) {
      separation.noteScan(value, tree, cold);
    } else if (sample instanceof ReadSampler.Search search
        && strategy instanceof ReadWatcher watcher) {
      Run first = search.firstSearched();
      if (first != null) {
        watcher.passedThrough(first, ReadSampler.WEIGHT);
      }
      int runs = first == null ? runsOver(search.key(), tree) : search.searched();
      if (runs > 1) {
        watcher.searched(
            tree,
            new ReadWatcher.Read(search.key(), runs, ReadSampler.WEIGHT, first == null, cold));
      }
    }
  }

  private static int runsOver(Key key, Tree tree) {
    return IntStream.range(0, tree.depth())
        .mapToObj(level -> tree.level(level).overlapping(new Span(key, key)))
        .flatMap(List::stream)
        .mapToInt(node -> node.runs().size())
        .sum();
  }

  @SuppressWarnings("ReferenceEquality") // Comparing versions would cost more than measuring.
  private void measure(Version version) {
    if (space.isZoned() && version != measured) {
      space.setLargestPlan(versions.id, strategy.largestPlan(onZones(version.tree())));
      measured = version;
    }
  }

  private long settled() {
    return Math.min(versions.current().flushed(), snapshots.oldest());
  }

  /** Returns the next compaction, whose inputs are busy until {@link #release}. */
  synchronized Optional<Compaction> pick() {
    if (rewritingMarked) {
      return Optional.empty();
    }
    Optional<Compaction> chosen = choose(tree());
    chosen.ifPresent(compaction -> running.add(compaction.plan()));
    return chosen;
  }

  synchronized void release(Compaction compaction) {
    running.remove(compaction.plan());
    rewritingMarked = false;
  }

  /** Notes that a compaction has run out of space, and left the tree as it was. */
  synchronized void outOfSpace(Compaction compaction, StoreFullException failure) {
    shortage.add(compaction.plan(), failure, settled());
  }

  /** A purge comes first, except while writers are stalled. */
  private Optional<Compaction> choose(Tree tree) {
    boolean idle = running.isEmpty();
    for (Purge purge = purges.peek(); purge != null; purge = purges.peek()) {
      Optional<Plan> step = nextStep(purge, tree);
      if (step.isPresent() || !idle) {
        return step.map(plan -> check(plan, tree));
      }
      purge.completed = purge.failure == null;
      purges.remove().ended = true;
    }

    boolean markedFirst = marked.isUrgent() && !strategy.stalls(tree);
    Optional<Plan> plan = markedFirst ? Optional.empty() : next(tree);
    if (plan.isPresent() || !idle) {
      return plan.map(chosen -> check(chosen, tree));
    }
    Optional<Compaction> rewrite =
        marked
            .take(tree, shortage::hasTried)
            .or(() -> separation.takeScanned(tree, versions.current().state(), marked));
    rewritingMarked = rewrite.isPresent();
    return rewritingMarked || !markedFirst
        ? rewrite
        : next(tree).map(chosen -> check(chosen, tree));
  }

  private static Compaction check(Plan plan, Tree tree) {
    return Compaction.of(CheckedPlan.of(plan, tree));
  }

  private Optional<Plan> nextStep(Purge purge, Tree tree) {
    if (purge.horizon == null && running.isEmpty()) {
      purge.horizon = horizonOf(purge);
      if (purge.awaited) {
        shortage.end(); // A caller is waiting, so try again despite earlier failures.
      }
    }
    Horizon horizon = purge.horizon;
    if (horizon == null) {
      return Optional.empty();
    }
    Plan.Reason reason = purge.awaited ? Plan.Reason.REQUEST : Plan.Reason.GARBAGE;
    Optional<Plan> urgent = strategy.stalls(tree) ? next(tree) : Optional.empty();
    Optional<Plan> step =
        urgent.or(() -> strategy.purge(tree, horizon).map(plan -> plan.because(reason)));
    purge.failure = step.flatMap(shortage::refusal).orElse(null);
    return purge.failure == null ? step : Optional.empty();
  }

  /** Writing a summary frees nothing, so it may not use the space that is kept for merges. */
  private Optional<Plan> next(Tree tree) {
    return strategy
        .next(tree)
        .filter(plan -> shortage.refusal(plan).isEmpty())
        .filter(
            plan ->
                !(plan instanceof Plan.Summarize) || space.spare() > Compaction.outputSize(plan));
  }

  private Horizon horizonOf(Purge purge) {
    Span span = purge.span;
    Visibility visibility = snapshots.over(versions.current());
    boolean hashed = visibility.order().isHashed();
    boolean filters = purge.awaited && readStates.filter() != null;
    return new Horizon(
        purge.sequence,
        versions.nextRun(),
        run -> span == null || span.overlaps(run.span()),
        run ->
            filters
                || RunNotes.of(run).operands() > 0
                || RunNotes.of(run).firstExpiry() <= visibility.now()
                || visibility.ranges().affect(run, hashed, purge.sequence));
  }

  /**
   * Returns whether writers should stall. They never do unless a compaction is running or waiting
   * for a thread, since nothing else would end the stall.
   */
  synchronized boolean stalls(boolean awaitsTurn) {
    return (awaitsTurn || !running.isEmpty()) && strategy.stalls(tree());
  }

  /**
   * Returns the share of their time that writers should pause for. It is zero unless a compaction
   * is running or waiting for a thread.
   */
  synchronized double debt(boolean awaitsTurn) {
    return awaitsTurn || !running.isEmpty() ? strategy.debt(tree()) : 0;
  }

  /**
   * Returns the size of the running plans' inputs, plus the bytes by which levels exceed their
   * limits. Only the strategy knows whether that excess needs compacting, so it counts only while a
   * compaction is running, or waiting for a thread or for space.
   */
  synchronized long backlog(boolean awaitsTurn) {
    if (running.isEmpty() && !awaitsTurn && !shortage.isActive()) {
      return 0;
    }
    Tree tree = tree();
    long bytes = running.stream().mapToLong(Compaction::outputSize).sum();
    for (int level : leveling.overfull(tree)) {
      long idle =
          tree.level(level).bytes()
              - running.stream()
                  .flatMap(plan -> plan.inputs().stream())
                  .filter(run -> tree.levelOf(run).orElse(-1) == level)
                  .mapToLong(Run::bytes)
                  .sum();
      bytes += Math.max(0, idle - (level == 0 ? 0 : (long) leveling.limit(level)));
    }
    return bytes;
  }

  /**
   * Returns the backlog of a read-only tree. No compaction runs there, so this asks the strategy
   * whether it has a plan.
   */
  public synchronized long readOnlyBacklog() {
    return backlog(strategy.next(tree()).isPresent());
  }

  /** Notes that a memtable is being flushed. The size includes its blobs. */
  public synchronized void noteFlush(long bytes) {
    separation.noteFlush(bytes, versions.current().state());
  }

  /**
   * Returns the key ranges into which the strategy would split a flush, or an empty list for no
   * split.
   */
  public synchronized List<Plan.Output> flushOutputs(Span span, long bytes) {
    List<Plan.Output> outputs = strategy.flushOutputs(tree(), span, bytes);
    return outputs.isEmpty()
        ? outputs
        : CheckedPlan.checked(outputs).stream()
            .map(output -> new Plan.Output(output.from(), output.level(), output.runBytes()))
            .toList();
  }

  /** Returns the level for a flushed run: the strategy's choice, if nothing is in the way. */
  public synchronized int levelFor(Span span) {
    Tree tree = tree();
    return CheckedPlan.landing(tree, span, strategy.levelFor(tree, span));
  }

  /**
   * Reports a sample to the strategy. If snapshots are keeping garbage alive, it reports {@code
   * later} too, once they have closed.
   */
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
