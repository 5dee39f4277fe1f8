package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.TreeState;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Waste;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs a strategy on metadata alone, with no bytes and no storage. Plans pass the engine's own
 * check and finish in random order, and writers ignore the backlog until the strategy stalls them.
 */
public final class TreeSimulator {
  private static final int ENTRY_BYTES = 100;
  private static final int MEMTABLE_ENTRIES = 200;
  private static final int THREADS = 2;

  /** More steps than this with no write in between is a strategy going round in circles. */
  private static final int MAX_STEPS = 20_000;

  private static final int ZONE_TABLES = 16;

  /**
   * The worst that was seen during a load, and what it all cost.
   *
   * @param stack the most runs of a level over one key
   * @param utilisation the live share of the zones in use, over the last quarter of the load
   * @param relocation the share of all that was written which was only being moved
   * @param routes the entries that took each route, for each that was put
   */
  public record Outcome(
      int depth,
      int stack,
      double writeAmplification,
      double spaceAmplification,
      double utilisation,
      double relocation,
      Map<Stats.Route, Double> routes) {}

  private final CompactionStrategy strategy;
  private final Random random;
  private final boolean hashed;
  private final boolean estimatesGarbage;

  private final Map<Long, SimulatedRun> runs = new HashMap<>();
  private final Set<Long> live = new HashSet<>();
  private final List<CheckedPlan> running = new ArrayList<>();
  private final ZoneModel zones =
      new ZoneModel((long) ZONE_TABLES * MEMTABLE_ENTRIES * ENTRY_BYTES);
  private final Map<Stats.Route, Long> routed = new EnumMap<>(Stats.Route.class);
  private BiConsumer<Tree, Plan> watcher = (seen, plan) -> {};
  private boolean hurried;
  private TreeState contents = TreeState.empty(KeyspaceDefinition.ofDefault(false));

  /** What the strategy sees. It is rebuilt whenever the contents or the running plans change. */
  private Tree tree = contents.tree().on(zones);

  private long sequence;
  private long nextRun;
  private long written;
  private long relocated;
  private int depth;
  private int stack;

  /**
   * Prepares a tree whose memtables and tables hold 200 entries, whose level 1 holds 1,000, and
   * whose zones hold 16 tables.
   */
  public TreeSimulator(Map<String, String> options, long seed) {
    int size = MEMTABLE_ENTRIES * ENTRY_BYTES;
    Options.Builder shaped =
        Options.builder().memtableSize(size).tableSize(size).levelBase(5L * size);
    options.forEach(shaped::set);
    Config config = Config.resolve(shaped.build().asMap(), Map.of(), "the simulator");
    strategy = config.newStrategy();
    hashed = config.hashesKeys();
    estimatesGarbage = config.needsGarbageEstimates();
    random = new Random(seed);
  }

  /** Shows each plan to a watcher, with the tree that it was made for. */
  public TreeSimulator watch(BiConsumer<Tree, Plan> next) {
    watcher = next;
    return this;
  }

  /** Makes the writer so fast that compaction runs only while it is stalled. */
  public TreeSimulator hurried() {
    hurried = true;
    return this;
  }

  /** Writes that many memtables over a space of keys, and then lets the tree settle. */
  public Outcome run(Load load, int memtables, int keys) {
    DoubleSummaryStatistics utilisation = new DoubleSummaryStatistics();
    for (int i = 0; i < memtables; i++) {
      drive(strategy::next, () -> strategy.stalls(tree) || (!hurried && random.nextInt(3) > 0));
      assertThat(strategy.stalls(tree))
          .as("the strategy stalls writers, and has no plan that ends the stall")
          .isFalse();
      flush(load, keys);
      if (4 * i >= 3 * memtables) {
        utilisation.accept(zones.utilisation());
      }
    }
    drive(strategy::next, () -> true);
    return new Outcome(
        depth,
        stack,
        (double) written / sequence,
        (double) entries() / live.size(),
        utilisation.getAverage(),
        (double) relocated / written,
        Map.copyOf(Maps.transformValues(routed, count -> (double) count / sequence)));
  }

  /** Compacts fully, and fails unless just the live keys are left. */
  public void purge() {
    Horizon horizon = new Horizon(sequence, nextRun, run -> true, run -> false);
    drive(current -> strategy.purge(current, horizon), () -> true);
    assertThat(entries())
        .as("entries left by the strategy's purge, which must keep only the live keys")
        .isEqualTo(live.size());
  }

  private long entries() {
    return runs.values().stream().mapToLong(SimulatedRun::size).sum();
  }

  private void refresh() {
    tree = contents.tree().on(zones).whileRunning(running.stream().map(CheckedPlan::plan).toList());
  }

  private void drive(Function<Tree, Optional<Plan>> planner, BooleanSupplier goOn) {
    for (int steps = 0; goOn.getAsBoolean(); steps++) {
      assertThat(steps)
          .as("plans started and finished since the last flush, with the tree still not settled")
          .isLessThan(MAX_STEPS);
      Optional<Plan> plan = running.size() < THREADS ? planner.apply(tree) : Optional.empty();
      if (plan.isPresent()) {
        watcher.accept(tree, plan.get());
        running.add(CheckedPlan.of(plan.get(), tree));
      } else if (running.isEmpty()) {
        return;
      } else {
        finish(running.remove(random.nextInt(running.size())));
      }
      refresh();
    }
  }

  private void flush(Load load, int keys) {
    Map<Long, Long> memtable = new HashMap<>();
    for (int i = 0; i < MEMTABLE_ENTRIES; i++) {
      long number = load.key(random, sequence++, keys);
      long key = hashed ? Hashing.murmur3_128().hashLong(number).asLong() : number;
      if (load.deletes(random)) {
        memtable.put(key, -sequence);
        live.remove(key);
      } else {
        memtable.put(key, sequence);
        live.add(key);
      }
    }
    SimulatedRun entries = SimulatedRun.of(memtable);
    Span span = spanOf(entries);
    List<Plan.Output> outputs =
        strategy.flushOutputs(tree, span, (long) entries.size() * ENTRY_BYTES);
    commit(
        List.of(),
        outputs.isEmpty()
            ? List.of(
                write(entries, CheckedPlan.landing(tree, span, strategy.levelFor(tree, span))))
            : divide(entries, outputs).stream().map(this::land).toList());
    refresh();
  }

  private VersionEdit.Placed land(VersionEdit.Placed wanted) {
    int level = CheckedPlan.landingOnNode(tree, wanted.run().span(), wanted.level());
    zones.move(wanted.run(), level);
    return new VersionEdit.Placed(level, wanted.run());
  }

  /** Counts exactly what the engine estimates: the bytes that some entries make garbage. */
  private long obsoletedBy(SimulatedRun entries) {
    List<SimulatedRun> others =
        IntStream.range(0, tree.depth())
            .mapToObj(level -> tree.level(level).overlapping(spanOf(entries)))
            .flatMap(nodes -> nodes.stream().flatMap(node -> node.runs().stream()))
            .flatMap(run -> Stream.ofNullable(runs.get(run.id())))
            .toList();
    return entries
            .without((key, version) -> others.stream().noneMatch(run -> run.hasOlder(key, version)))
            .versions()
            .map(version -> version < 0 ? 2 : 1)
            .sum()
        * ENTRY_BYTES;
  }

  /** Returns the dead share of what some runs hold within a span. */
  private double deadShare(Stream<Run> from, Span span) {
    List<SimulatedRun> parts =
        from.filter(run -> run.span().overlaps(span))
            .map(run -> runs.get(run.id()).between(number(span.first()), number(span.last())))
            .toList();
    long alive = SimulatedRun.merge(parts).versions().filter(version -> version > 0).count();
    return 1 - (double) alive / parts.stream().mapToLong(SimulatedRun::size).sum();
  }

  private static long number(Key key) {
    return Data.decode(key.toByteArray());
  }

  private void finish(CheckedPlan checked) {
    if (checked.plan() instanceof Plan.Sample sample) {
      Span span = Span.covering(sample.inputs());
      strategy.sampled(
          sample,
          new Waste(
              deadShare(sample.inputs().stream(), span),
              deadShare(contents.runs().stream().map(VersionEdit.Placed::run), span)));
      return;
    }
    if (checked.plan() instanceof Plan.Summarize) {
      long id = ++nextRun;
      commit(
          checked.plan().inputs(),
          checked.inputs().stream()
              .map(
                  input ->
                      new VersionEdit.Placed(input.level(), RunNotes.summarized(input.run(), id)))
              .toList());
      return;
    }
    if (checked.plan() instanceof Plan.Move move) {
      move.inputs().forEach(run -> zones.move(run, move.level()));
      commit(
          checked.plan().inputs(),
          move.inputs().stream().map(run -> new VersionEdit.Placed(move.level(), run)).toList());
      return;
    }
    SimulatedRun merged =
        dropTombstones(
            SimulatedRun.merge(checked.inputIds().stream().map(runs::remove).toList()), checked);
    List<VersionEdit.Placed> added = divide(merged, ((Plan.Merge) checked.plan()).outputs());
    for (VersionEdit.Placed placed : added) {
      routed.merge(
          checked.routeOf(placed.level(), placed.run().span()), placed.run().entries(), Long::sum);
    }
    relocated +=
        checked.isRelocation()
            ? added.stream().mapToLong(placed -> placed.run().entries()).sum()
            : 0;
    checked.plan().inputs().forEach(zones::remove);
    commit(checked.plan().inputs(), added);
  }

  /** Keeps only the tombstones that may hide an older version in a run outside the merge. */
  private SimulatedRun dropTombstones(SimulatedRun merged, CheckedPlan checked) {
    record Outsider(long first, long last, long oldest) {
      boolean mayHoldOlder(long key, long sequence) {
        return oldest < sequence
            && Long.compareUnsigned(first, key) <= 0
            && Long.compareUnsigned(key, last) <= 0;
      }
    }
    if (merged.versions().allMatch(version -> version > 0)) {
      return merged;
    }
    Span span = spanOf(merged);
    Outsider[] outsiders =
        IntStream.range(checked.topLevel(), tree.depth())
            .mapToObj(level -> tree.level(level).overlapping(span))
            .flatMap(nodes -> nodes.stream().flatMap(node -> node.runs().stream()))
            .filter(run -> runs.containsKey(run.id()) && run.span().overlaps(span))
            .map(
                run ->
                    new Outsider(
                        number(run.span().first()),
                        number(run.span().last()),
                        run.oldestSequence()))
            .toArray(Outsider[]::new);
    return merged.without(
        (key, version) -> {
          for (int i = 0; version < 0 && i < outsiders.length; i++) {
            if (outsiders[i].mayHoldOlder(key, -version)) {
              return false;
            }
          }
          return version < 0;
        });
  }

  private List<VersionEdit.Placed> divide(SimulatedRun merged, List<Plan.Output> outputs) {
    List<VersionEdit.Placed> added = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < outputs.size(); i++) {
      Key next = i + 1 < outputs.size() ? outputs.get(i + 1).from() : null;
      int end = merged.firstIndex((key, version) -> next != null && !key(key).isBefore(next));
      while (start < end) {
        boolean shared = outputs.get(i).home() instanceof Plan.Home.Shared;
        long limit =
            Math.min(
                outputs.get(i).runBytes(),
                shared ? zones.room(outputs.get(i).level()) : Long.MAX_VALUE);
        int count = (int) Math.min(end - start, (limit - 1) / ENTRY_BYTES + 1);
        SimulatedRun part = merged.slice(start, start + count);
        start += count;
        VersionEdit.Placed placed = write(part, outputs.get(i).level());
        added.add(
            outputs.get(i).home() instanceof Plan.Home.Append append
                ? new VersionEdit.Placed(placed.level(), placed.run().at(append.host().file(), 1))
                : placed);
      }
    }
    return added;
  }

  private VersionEdit.Placed write(SimulatedRun entries, int level) {
    LongSummaryStatistics sequences = entries.versions().map(Math::abs).summaryStatistics();
    long tombstones = entries.versions().filter(version -> version < 0).count();
    Span span = spanOf(entries);
    long count = entries.size();
    written += count;
    runs.put(nextRun, entries);
    Run run =
        new Run(
            nextRun++,
            count * ENTRY_BYTES,
            span,
            count,
            count,
            tombstones,
            sequences.getMin(),
            sequences.getMax());
    if (estimatesGarbage) {
      run = run.with(RunNotes.of(run).withObsoleted(obsoletedBy(entries)));
    }
    zones.add(run, level);
    return new VersionEdit.Placed(level, run);
  }

  private void commit(List<Run> removed, List<VersionEdit.Placed> added) {
    contents = contents.apply(VersionEdit.of(removed, added));
    Tree next = contents.tree();
    depth = Math.max(depth, next.depth());
    for (int level : added.stream().mapToInt(VersionEdit.Placed::level).distinct().toArray()) {
      List<Run> pile = new ArrayList<>();
      for (Run run : next.level(level).runs()) {
        pile.removeIf(earlier -> !earlier.span().overlaps(run.span()));
        pile.add(run);
        stack = Math.max(stack, pile.size());
      }
    }
  }

  private static Span spanOf(SimulatedRun entries) {
    return new Span(key(entries.firstKey()), key(entries.lastKey()));
  }

  private static Key key(long number) {
    return Key.of(Data.encode(number));
  }
}
