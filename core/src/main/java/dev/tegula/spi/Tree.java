package dev.tegula.spi;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable view of the LSM tree's runs (SSTables), like LevelDB's {@code Version}. Flushes
 * arrive in level 0 unless the strategy places them deeper. Of two versions of a key the newer is
 * never in the deeper level.
 */
public final class Tree {
  /** The number of levels that a tree can have. */
  public static final int MAX_DEPTH = 64;

  private final List<Level> levels;
  private final Map<Long, Run> busy;
  private final Set<Long> growing;
  private final Set<Integer> draining;

  private final @Nullable Zoning zoning;

  private Tree(
      List<Level> levels,
      Map<Long, Run> busy,
      Set<Long> growing,
      Set<Integer> draining,
      @Nullable Zoning zoning) {
    this.zoning = zoning;
    this.levels = levels;
    this.busy = busy;
    this.growing = growing;
    this.draining = draining;
  }

  /** Returns the tree of these levels, from level 0 down, with nothing busy. */
  public static Tree of(List<Level> levels) {
    int depth = levels.size();
    while (depth > 0 && levels.get(depth - 1).runs().isEmpty()) {
      depth--;
    }
    return new Tree(List.copyOf(levels.subList(0, depth)), Map.of(), Set.of(), Set.of(), null);
  }

  /** Returns this tree with exactly these plans running. */
  public Tree whileRunning(Collection<Plan> plans) {
    Map<Long, Run> inputs = new HashMap<>();
    Set<Long> files = new HashSet<>();
    Set<Integer> tops = new HashSet<>();
    for (Plan plan : plans) {
      plan.inputs().forEach(run -> inputs.put(run.id(), run));
      plan.hosts().forEach(run -> files.add(run.file()));
      plan.inputs().stream().flatMapToInt(run -> levelOf(run).stream()).min().ifPresent(tops::add);
    }
    return new Tree(levels, inputs, files, tops, zoning);
  }

  /** Returns this tree with its runs in these zones. */
  public Tree on(Zoning zones) {
    return new Tree(levels, busy, growing, draining, zones);
  }

  /** Returns where the runs are, if the storage has zones. */
  public Optional<Zoning> zoning() {
    return Optional.ofNullable(zoning);
  }

  /** Returns the level of a run, or nothing if it is not in this tree. */
  public OptionalInt levelOf(Run run) {
    for (int level = 0; level < depth(); level++) {
      for (Node node : level(level).overlapping(run.span())) {
        if (node.runs().contains(run)) {
          return OptionalInt.of(level);
        }
      }
    }
    return OptionalInt.empty();
  }

  /** Returns whether some running plan has its highest input in the level. */
  public boolean isDraining(int level) {
    return draining.contains(level);
  }

  /** Returns the number of levels down to the deepest that holds a run. */
  public int depth() {
    return levels.size();
  }

  /** Returns the level where a full compaction ends: the deepest that holds a run, or level 1. */
  public int bottom() {
    return Math.max(1, depth() - 1);
  }

  /** Returns every run, from level 0 down. */
  public Stream<Run> runs() {
    return levels.stream().flatMap(level -> level.runs().stream());
  }

  /** Returns the size of all the runs. */
  public long bytes() {
    return levels.stream().mapToLong(Level::bytes).sum();
  }

  /** Returns a level. Those from {@link #depth} on are empty. */
  public Level level(int number) {
    return number < levels.size() ? levels.get(number) : Level.EMPTY;
  }

  /** Returns whether a running plan has the run as an input, or appends to its file. */
  public boolean isBusy(Run run) {
    return busy.containsKey(run.id()) || growing.contains(run.file());
  }

  /** Returns the size of a level's {@linkplain #isBusy busy} runs. */
  public long busyBytes(int level) {
    Stream<Run> runs =
        growing.isEmpty()
            ? busy.values().stream().filter(run -> levelOf(run).orElse(-1) == level)
            : level(level).runs().stream().filter(this::isBusy);
    return runs.mapToLong(Run::bytes).sum();
  }
}
