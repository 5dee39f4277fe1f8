package dev.tegula.compaction;

import dev.tegula.spi.Level;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An immutable view of a {@link Tree} as a trie of its non-empty containers. */
final class ContainerTrie {
  private record TrieLevel(Level level, NavigableMap<Long, Container> containers) {}

  private final List<TrieLevel> levels;
  private final long tinyBytes;
  private final List<Container> inner = new ArrayList<>();
  private final List<Container> leaves = new ArrayList<>();

  /** Creates an empty trie, in which runs of up to this size count as tiny. */
  ContainerTrie(long tinyBytes) {
    this(List.of(), tinyBytes);
  }

  private ContainerTrie(List<TrieLevel> levels, long tinyBytes) {
    this.levels = levels;
    this.tinyBytes = tinyBytes;
    for (TrieLevel trieLevel : levels) {
      trieLevel.containers.values().forEach(each -> (isLeaf(each) ? leaves : inner).add(each));
    }
  }

  /** Returns the trie of a later version of the tree, reusing the levels that have not changed. */
  ContainerTrie advance(Tree tree) {
    List<TrieLevel> next = new ArrayList<>();
    for (int number = 0; number < tree.depth(); number++) {
      Level level = tree.level(number);
      boolean same = number < levels.size() && levels.get(number).level == level;
      next.add(same ? levels.get(number) : trieLevel(level, number));
    }
    boolean unchanged =
        next.size() == levels.size()
            && IntStream.range(0, next.size())
                .allMatch(i -> next.get(i).level == levels.get(i).level);
    return unchanged ? this : new ContainerTrie(next, tinyBytes);
  }

  private TrieLevel trieLevel(Level level, int number) {
    NavigableMap<Long, Container> containers = new TreeMap<>();
    level.runs().stream()
        .collect(Collectors.groupingBy(run -> Container.prefixOf(run.span().first(), number)))
        .forEach(
            (prefix, pile) ->
                containers.put(prefix, Container.of(number, prefix, pile, tinyBytes)));
    return new TrieLevel(level, containers);
  }

  /** Returns the containers that have no descendants. */
  List<Container> leaves() {
    return leaves;
  }

  /** Returns the containers that have descendants, from the root down. */
  List<Container> inner() {
    return inner;
  }

  boolean isLeaf(Container container) {
    for (int level = container.level() + 1; level < levels.size(); level++) {
      if (!beneath(container, level).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  Collection<Container> children(Container parent) {
    return parent.level() + 1 < levels.size() ? beneath(parent, parent.level() + 1) : List.of();
  }

  private Collection<Container> beneath(Container top, int level) {
    int shift = Container.BITS * (level - top.level());
    long first = top.prefix() << shift;
    return levels
        .get(level)
        .containers
        .subMap(first, true, first + (1L << shift) - 1, true)
        .values();
  }

  /** Returns a container's ancestors, from the root down. */
  List<Container> ancestors(Container container) {
    List<Container> ancestors = new ArrayList<>();
    for (int level = 0; level < container.level(); level++) {
      int shift = Container.BITS * (container.level() - level);
      Container above = levels.get(level).containers.get(container.prefix() >>> shift);
      if (above != null) {
        ancestors.add(above);
      }
    }
    return ancestors;
  }

  /**
   * Returns a container's amount, such as bytes, plus its share of each ancestor's: 1/8 of the
   * parent's, 1/64 of the grandparent's, and so on.
   */
  double withInherited(Container container, ToLongFunction<Container> amount) {
    double total = (double) amount.applyAsLong(container);
    for (Container above : ancestors(container)) {
      total +=
          Math.scalb(
              (double) amount.applyAsLong(above),
              Container.BITS * (above.level() - container.level()));
    }
    return total;
  }

  /** Returns the inner containers, and then the leaves. */
  Stream<Container> containers() {
    return Stream.concat(inner().stream(), leaves().stream());
  }
}
