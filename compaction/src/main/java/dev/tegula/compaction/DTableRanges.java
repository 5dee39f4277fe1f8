package dev.tegula.compaction;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Assigns key ranges to the DTables of each level.
 *
 * <p>DTables that hold runs are derived from the tree. The only state is the boundaries in the gaps
 * between them, which let an emptied DTable keep its range. Reads never depend on the boundaries,
 * so they are not persisted, and a boundary that a run comes to span is dropped.
 */
final class DTableRanges {
  /**
   * The most adjacent empty DTables to keep. More than this are left over from key ranges that are
   * no longer written.
   */
  private static final int MAX_EMPTY = 8;

  private record Cached(Level level, List<DTable> tables) {}

  private final Map<Integer, NavigableSet<Key>> bounds = new HashMap<>();
  private final Map<Integer, Cached> cache = new HashMap<>();

  /** Returns the DTables of a level in key order. Their ranges cover all keys. */
  List<DTable> of(Tree tree, int level) {
    Cached cached = cache.get(level);
    if (cached == null || cached.level != tree.level(level)) {
      cached = new Cached(tree.level(level), partition(tree.level(level), level));
      cache.put(level, cached);
      cached.tables.forEach(table -> bounds(level).add(table.from()));
    }
    return cached.tables;
  }

  private NavigableSet<Key> bounds(int level) {
    return bounds.computeIfAbsent(level, none -> new TreeSet<>());
  }

  private List<DTable> partition(Level runs, int level) {
    NavigableSet<Key> known = new TreeSet<>(bounds(level));
    known.add(Key.FIRST);
    bounds(level).clear();
    List<DTable> tables = new ArrayList<>();
    Key free = Key.FIRST;
    for (List<Run> group : groups(runs)) {
      Span span = Span.covering(group);
      NavigableSet<Key> gap = known.subSet(free, true, span.first(), true);
      Key from = gap.isEmpty() ? span.first() : gap.last();
      addEmpty(tables, level, gap.headSet(from));
      tables.add(
          new DTable(
              level, from, group.stream().sorted(Comparator.comparingLong(Run::id)).toList()));
      free = span.last().successor();
    }
    addEmpty(tables, level, known.tailSet(free));
    return List.copyOf(tables);
  }

  private static void addEmpty(List<DTable> tables, int level, Collection<Key> starts) {
    starts.stream()
        .limit(MAX_EMPTY)
        .forEach(from -> tables.add(new DTable(level, from, List.of())));
  }

  /**
   * Groups the runs into DTables. Runs belong together if they overlap, share a file, or lie
   * between two that share a file.
   */
  private static List<List<Run>> groups(Level level) {
    Map<Long, Key> ends = new HashMap<>();
    level.runs().forEach(run -> ends.merge(run.file(), run.span().last(), Comparators::max));
    List<List<Run>> groups = new ArrayList<>();
    Key end = null;
    for (Run run : level.runs()) {
      Key reach = requireNonNull(ends.get(run.file()));
      if (end == null || end.isBefore(run.span().first())) {
        groups.add(new ArrayList<>());
        end = reach;
      }
      groups.get(groups.size() - 1).add(run);
      end = Comparators.max(end, reach);
    }
    return groups;
  }

  /** Returns the DTables whose ranges overlap the span. */
  List<DTable> overlapping(Tree tree, int level, Span span) {
    List<DTable> tables = of(tree, level);
    return tables.subList(indexOf(tables, span.first()), indexOf(tables, span.last()) + 1);
  }

  static int indexOf(List<DTable> tables, Key key) {
    int found = Collections.binarySearch(Lists.transform(tables, DTable::from), key);
    return found >= 0 ? found : -found - 2;
  }

  /** Moves the bound between two DTables. */
  void move(int level, Key from, Key to) {
    bounds(level).remove(from);
    bounds(level).add(to);
    cache.remove(level);
  }
}
