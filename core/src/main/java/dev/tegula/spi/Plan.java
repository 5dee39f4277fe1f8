package dev.tegula.spi;

import java.util.ArrayList;
import java.util.List;

/**
 * One step of compaction, as data.
 *
 * <p>The engine refuses a plan that touches a busy run, lifts data to a higher level, or might sink
 * a version below an older one. Taking whole nodes down by one level is always in order.
 */
public sealed interface Plan {
  /** Returns the runs that the step works on, which are busy meanwhile. */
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
   * Copies the filters of a pile of {@linkplain TableFormat#HASHED hashed} runs to one summary,
   * which then answers for all of them with a single read. They must be of one level.
   */
  record Summarize(List<Run> inputs) implements Plan {
    /** Keeps an immutable copy of the inputs. */
    public Summarize {
      inputs = List.copyOf(inputs);
    }
  }

  /**
   * Reads a little from the start of some runs of one level, changes nothing, and tells the
   * strategy what was {@linkplain CompactionStrategy#sampled found}. It counts tombstones as dead,
   * so it suits runs with nothing beneath them.
   */
  record Sample(List<Run> inputs) implements Plan {
    /** Keeps an immutable copy of the inputs. */
    public Sample {
      inputs = List.copyOf(inputs);
    }
  }

  /**
   * Where a merge puts one range of keys.
   *
   * @param from the first key of the range, which ends where the next output starts
   * @param level the level of the new runs
   * @param runBytes the size at which a run ends, at the next change of key
   * @param home the files that the runs go to
   */
  record Output(Key from, int level, long runBytes, Home home) {
    /** Creates an output whose runs each have a file, and share zones. */
    public Output(Key from, int level, long runBytes) {
      this(from, level, runBytes, new Home.Shared());
    }
  }

  /** Where new runs are kept. */
  sealed interface Home {
    /** Each in a file of its own, in the zones of its level. */
    record Shared() implements Home {}

    /** Each in a file that will be appended to, with a zone to itself if there is one to spare. */
    record Band() implements Home {}

    /**
     * At the end of the file of a run, which is not read. It must not be an input, and all the runs
     * of its file are busy meanwhile. The file stays until the last of them has gone. If the file
     * did not begin as a {@link Band}, a new one does.
     */
    record Append(Run host) implements Home {}
  }

  /** Returns the runs to whose files it appends. */
  default List<Run> hosts() {
    List<Run> hosts = new ArrayList<>();
    if (this instanceof Merge merge) {
      for (Output output : merge.outputs()) {
        if (output.home() instanceof Home.Append append) {
          hosts.add(append.host());
        }
      }
    }
    return hosts;
  }
}
