package dev.tegula.compaction;

import com.google.common.primitives.Longs;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * A node of the LSM-trie: the tables of one level whose key hashes share a prefix, which grows by
 * three bits with each level. The paper calls these tables a pile.
 *
 * @param entries the number of entries, with each tombstone counted twice since it also removes an
 *     older entry
 * @param unclusteredKeys the keys in tables that no BloomCluster covers
 * @param height the most tables that one get may search, or the number of tiny tables if that is
 *     greater
 */
record Container(
    int level,
    long prefix,
    List<Run> pile,
    long bytes,
    long entries,
    long unclusteredKeys,
    int height) {
  static final int BITS = 3;
  static final int FAN_OUT = 1 << BITS;

  /** The deepest level. A deeper one would need a prefix longer than the 64-bit hash. */
  private static final int LAST_LEVEL = Long.SIZE / BITS;

  /** Creates a container from runs that are sorted by first key. */
  static Container of(int level, long prefix, List<Run> pile, long tinyBytes) {
    int tiny = (int) pile.stream().filter(run -> run.bytes() <= tinyBytes).count();
    return new Container(
        level,
        prefix,
        pile,
        pile.stream().mapToLong(Run::bytes).sum(),
        pile.stream().mapToLong(run -> run.entries() + run.tombstones()).sum(),
        pile.stream().filter(run -> run.summary() == 0).mapToLong(Run::keys).sum(),
        Math.max(tiny, overlap(pile)));
  }

  /**
   * Returns the largest number of runs that overlap at any key. The runs must be sorted by first
   * key.
   */
  static int overlap(List<Run> runs) {
    Queue<Key> ends = new PriorityQueue<>();
    int most = 0;
    for (Run run : runs) {
      ends.add(run.span().last());
      while (ends.element().isBefore(run.span().first())) {
        ends.remove();
      }
      most = Math.max(most, ends.size());
    }
    return most;
  }

  /** Returns the prefix of the container that holds the key in the given level. */
  static long prefixOf(Key key, int level) {
    return level == 0 ? 0 : Longs.fromByteArray(key.toByteArray()) >>> (Long.SIZE - BITS * level);
  }

  /** Returns this container's position among its siblings, from 0 to 7. */
  int childIndex() {
    return (int) (prefix % FAN_OUT);
  }

  /** Returns the highest run id, which changes whenever a table is added or rewritten. */
  long version() {
    return pile.stream().mapToLong(Run::id).reduce(0, Math::max);
  }

  boolean isBusy(Tree tree) {
    return pile.stream().anyMatch(tree::isBusy);
  }

  /**
   * Returns whether splitting can ever separate the keys. It cannot if all their hashes collide.
   */
  boolean isDivisible() {
    Span span = Span.covering(pile);
    return level < LAST_LEVEL
        && prefixOf(span.first(), LAST_LEVEL) != prefixOf(span.last(), LAST_LEVEL);
  }

  /**
   * Returns a plan that distributes the entries among the eight children, without reading the
   * children.
   */
  Plan split(long runBytes) {
    List<Plan.Output> outputs = new ArrayList<>();
    outputs.add(new Plan.Output(Key.FIRST, level + 1, runBytes));
    for (int child = 1; child < FAN_OUT; child++) {
      long first = (prefix << BITS | child) << (Long.SIZE - BITS * (level + 1));
      outputs.add(new Plan.Output(Key.of(Longs.toByteArray(first)), level + 1, runBytes));
    }
    return new Plan.Merge(pile, outputs);
  }

  /** Returns a plan that merges the tables and leaves the output in this container. */
  Plan merge(long runBytes) {
    return new Plan.Merge(pile, List.of(new Plan.Output(Key.FIRST, level, runBytes)));
  }
}
