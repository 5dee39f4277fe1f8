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
 * A node of the trie: the pile of tables in one level whose keys' hashes share a prefix, of three
 * bits for each level.
 *
 * @param entries with each tombstone counted twice, since it takes another entry with it
 * @param height the most tables that a get may have to ask, or the number of tiny ones if more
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

  /** Its children would need more bits than a hash has. */
  private static final int LAST_LEVEL = Long.SIZE / BITS;

  /** Describes a pile whose runs are in order of their first keys. */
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

  /** Returns the most runs over one key. They must be in order of their first keys. */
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

  /** Returns the prefix of the container that a key has in a level. */
  static long prefixOf(Key key, int level) {
    return level == 0 ? 0 : Longs.fromByteArray(key.toByteArray()) >>> (Long.SIZE - BITS * level);
  }

  /** Returns which of its parent's children it is. */
  int childIndex() {
    return (int) (prefix % FAN_OUT);
  }

  /** Changes whenever the pile does. */
  long version() {
    return pile.stream().mapToLong(Run::id).reduce(0, Math::max);
  }

  boolean isBusy(Tree tree) {
    return pile.stream().anyMatch(tree::isBusy);
  }

  /**
   * Returns whether splitting could ever part its keys, which it cannot if their hashes collide.
   */
  boolean isDivisible() {
    Span span = Span.covering(pile);
    return level < LAST_LEVEL
        && prefixOf(span.first(), LAST_LEVEL) != prefixOf(span.last(), LAST_LEVEL);
  }

  /** Returns the plan that deals the pile out among the children, and reads none of them. */
  Plan split(long runBytes) {
    List<Plan.Output> outputs = new ArrayList<>();
    outputs.add(new Plan.Output(Key.FIRST, level + 1, runBytes));
    for (int child = 1; child < FAN_OUT; child++) {
      long first = (prefix << BITS | child) << (Long.SIZE - BITS * (level + 1));
      outputs.add(new Plan.Output(Key.of(Longs.toByteArray(first)), level + 1, runBytes));
    }
    return new Plan.Merge(pile, outputs);
  }

  /** Returns the plan that merges the pile where it is. */
  Plan merge(long runBytes) {
    return new Plan.Merge(pile, List.of(new Plan.Output(Key.FIRST, level, runBytes)));
  }
}
