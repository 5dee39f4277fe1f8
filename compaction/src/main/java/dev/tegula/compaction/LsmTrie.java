package dev.tegula.compaction;

import com.google.common.collect.Lists;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Waste;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * LSM-trie's compaction strategy. A full container is split among its eight children without
 * reading them, so a key is written once for each level.
 *
 * <p>A leaf container may hold more tables, and is split only if most of its data is live. When
 * sampling finds enough garbage in a leaf, the leaf is merged in place. Only that merge brings all
 * the versions of a key together and drops the old ones.
 */
final class LsmTrie implements CompactionStrategy {
  private static final long MIN_TABLE = 512;
  private static final long MAX_TINY_TABLE = 16 << 10;

  /** The most that rounding up to whole buckets and blocks adds to a table. */
  private static final long TABLE_PADDING = 12 << 10;

  private static final int FILTER_BYTES_PER_KEY = 2;

  /**
   * A leaf is merged once its own garbage reaches this fraction of the garbage limit. Until then,
   * the containers above it are pushed down to bring it the newer versions.
   */
  private static final double MERGE_THRESHOLD = 0.75;

  /** A container with this score must be compacted before its parent can be split into it. */
  private static final double BLOCKING_SCORE = 2;

  private final Leveling leveling;
  private final long tableSize;
  private final int trigger;
  private final int maxHeight;
  private final double garbageLimit;
  private final long filterMemory;
  private final GarbageSamples samples;
  private final FinalPassHorizon finalPass = new FinalPassHorizon();
  private ContainerTrie trie;

  LsmTrie(Settings settings) {
    leveling = new Leveling(settings);
    tableSize = Math.max(MIN_TABLE, settings.get(Shape.TABLE_SIZE));
    trigger = settings.get(Shape.LEVEL0_TRIGGER);
    maxHeight = settings.get(LsmTrieProvider.HEIGHT);
    garbageLimit = settings.get(LsmTrieProvider.GARBAGE) / 100.0;
    filterMemory =
        LsmTrieProvider.isHashed(settings)
            ? settings.get(LsmTrieProvider.FILTER_MEMORY)
            : Long.MAX_VALUE;
    samples = new GarbageSamples(garbageLimit);
    trie = new ContainerTrie(Math.min(tableSize / 2, MAX_TINY_TABLE));
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    trie = trie.advance(tree);
    List<Container> full =
        trie.containers()
            .filter(container -> score(container) >= 1)
            .sorted(Comparator.comparingDouble(container -> -score(container)))
            .toList();
    return leveling
        .mergeLightLevel0(tree)
        .or(() -> first(full, container -> compact(tree, container)))
        .or(() -> first(trie.leaves(), leaf -> collect(tree, leaf)))
        .or(() -> cluster(tree));
  }

  private static Optional<Plan> first(
      Collection<Container> containers, Function<Container, Optional<Plan>> planner) {
    for (Container container : containers) {
      Optional<Plan> plan = planner.apply(container);
      if (plan.isPresent()) {
        return plan;
      }
    }
    return Optional.empty();
  }

  /**
   * Returns a container's compaction score, where 1 means full. Siblings fill at the same rate, so
   * their limits are staggered to keep them from all being due at once.
   */
  private double score(Container container) {
    double tables = (double) container.bytes() / tableSize;
    if (container.level() == 0) {
      return Math.max(tables / Container.FAN_OUT, (double) container.height() / trigger);
    }
    double height = maxHeight * (1 - container.childIndex() / 24.0);
    if (!trie.isLeaf(container)) {
      return Math.max(tables / (4.5 + container.childIndex()), container.height() / height);
    }
    boolean stuck = tables >= height && !container.isDivisible();
    return Math.max(stuck ? 0 : tables, container.height()) / height;
  }

  private Optional<Plan> compact(Tree tree, Container container) {
    if (container.isBusy(tree)) {
      return Optional.empty();
    }
    if (container.level() == 0 || !trie.isLeaf(container)) {
      return push(tree, container);
    }
    Optional<Waste> waste = samples.current(container);
    if (waste.isEmpty()) {
      return Optional.of(samples.request(trie, container));
    }
    boolean outgrown =
        waste.get().own() < 0.5 && container.bytes() >= tableSize && container.isDivisible();
    return outgrown ? push(tree, container) : Optional.of(merge(container));
  }

  /**
   * Returns the plan that splits a container. If a child is too full for that, returns a plan that
   * compacts the child instead.
   */
  private Optional<Plan> push(Tree tree, Container container) {
    if (container.isBusy(tree)) {
      return Optional.empty();
    }
    List<Container> blocking =
        trie.children(container).stream()
            .filter(child -> child.height() >= maxHeight || score(child) >= BLOCKING_SCORE)
            .toList();
    if (!blocking.isEmpty()) {
      return first(blocking, child -> compact(tree, child));
    }
    samples.forget(container);
    return Optional.of(container.split(2 * tableSize));
  }

  private Plan merge(Container leaf) {
    samples.forget(leaf);
    return leaf.merge(tableSize);
  }

  /**
   * If Bloom filters exceed their memory limit, returns a plan that builds a BloomCluster for the
   * leaf with the most unclustered keys.
   */
  private Optional<Plan> cluster(Tree tree) {
    long keys = trie.containers().mapToLong(Container::unclusteredKeys).sum();
    if (keys * FILTER_BYTES_PER_KEY <= filterMemory) {
      return Optional.empty();
    }
    return trie.leaves().stream()
        .filter(leaf -> leaf.level() > 0 && leaf.unclusteredKeys() > 0 && !leaf.isBusy(tree))
        .max(Comparator.comparingLong(Container::unclusteredKeys))
        .map(leaf -> new Plan.Summarize(leaf.pile()));
  }

  /**
   * Returns the next step of garbage collection for a leaf's keys: sampling the leaf, merging it,
   * or splitting its densest ancestor.
   */
  private Optional<Plan> collect(Tree tree, Container leaf) {
    if (!samples.mayExceedLimit(trie, leaf) || leaf.isBusy(tree)) {
      return Optional.empty();
    }
    Optional<Waste> waste = samples.current(leaf).filter(found -> found.total() >= garbageLimit);
    if (waste.isPresent() && waste.get().own() >= MERGE_THRESHOLD * garbageLimit) {
      return Optional.of(merge(leaf));
    }
    Optional<Container> densest =
        trie.ancestors(leaf).stream()
            .max(
                Comparator.comparingDouble(
                    above -> Math.scalb((double) above.entries(), Container.BITS * above.level())));
    if (waste.isEmpty() || densest.isEmpty()) {
      return Optional.of(samples.request(trie, leaf));
    }
    Optional<Plan> plan = push(tree, densest.get());
    plan.ifPresent(unused -> samples.forgetOverLimit());
    return plan;
  }

  @Override
  public void sampled(Plan.Sample sample, Waste waste) {
    samples.record(sample, waste);
  }

  /**
   * Works depth first, to limit space. Each split adds padding to eight tables, and only merging
   * the leaves reclaims it.
   */
  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    trie = trie.advance(tree);
    Predicate<Container> old = container -> container.pile().stream().anyMatch(horizon::covers);
    Predicate<Container> reached = container -> trie.ancestors(container).stream().noneMatch(old);
    Optional<Container> deepest =
        Lists.reverse(trie.inner()).stream().filter(old.and(reached)).findFirst();
    Predicate<Run> shrinks =
        deepest.isPresent() ? run -> false : finalPass.of(horizon, tree)::mayShrink;
    return trie.leaves().stream()
        .filter(leaf -> !leaf.isBusy(tree) && reached.test(leaf))
        .filter(
            leaf ->
                leaf.pile().stream().anyMatch(shrinks)
                    || Container.overlap(leaf.pile().stream().filter(horizon::covers).toList()) > 1)
        .findFirst()
        .map(this::merge)
        .or(() -> deepest.flatMap(container -> push(tree, container)));
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree);
  }

  /**
   * Allows for the largest container after it has received its share of its ancestors' data, plus
   * the padding of one split in each level.
   */
  @Override
  public long largestPlan(Tree tree) {
    trie = trie.advance(tree);
    long largest =
        trie.containers()
            .mapToLong(container -> (long) trie.withInherited(container, Container::bytes))
            .reduce(0, Math::max);
    return largest + largest / 16 + TABLE_PADDING * Container.FAN_OUT * Math.max(1, tree.depth());
  }
}
