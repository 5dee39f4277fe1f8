package dev.tegula.spi;

import java.util.List;

/**
 * One step of compaction, as data.
 *
 * <p>The engine refuses a plan that touches a busy run, lifts data to a higher level, or might sink
 * a version below an older one. Taking whole nodes down by one level is always in order.
 */
public sealed interface Plan {
  /** Returns the runs that the step takes from where they are. */
  List<Run> inputs();

  /** Puts runs in another level without reading or writing them. */
  record Move(List<Run> inputs, int level) implements Plan {
    /** Keeps an immutable copy of the inputs. */
    public Move {
      inputs = List.copyOf(inputs);
    }
  }

  /**
   * Replaces runs by new ones, leaving out what no reader can see.
   *
   * <p>The outputs divide the key space. A new run never crosses from one to the next, and is
   * stacked on any runs of its level that it overlaps.
   *
   * @param inputs the runs to read, from any levels
   * @param outputs in key order, the first starting at {@link Key#FIRST}
   */
  record Merge(List<Run> inputs, List<Output> outputs) implements Plan {
    /** Keeps immutable copies of the lists. */
    public Merge {
      inputs = List.copyOf(inputs);
      outputs = List.copyOf(outputs);
    }
  }

  /**
   * Where a merge puts one range of keys.
   *
   * @param from the first key of the range, which ends where the next output starts
   * @param level the level of the new runs
   * @param runBytes the size at which a run ends, at the next change of key
   */
  record Output(Key from, int level, long runBytes) {}
}
