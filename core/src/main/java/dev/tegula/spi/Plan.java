package dev.tegula.spi;

import java.util.ArrayList;
import java.util.List;

/**
 * One step of compaction, as data.
 *
 * <p>The engine refuses a plan that touches a busy run, lifts data to a higher level, or might sink
 * a version below an older one. Taking whole nodes down by one level is always allowed.
 */
public sealed interface Plan {
  /** Returns the runs that the step works on, which are busy meanwhile. */
  List<Run> inputs();

  /** Returns why it was made, for the log and stats. */
  default Reason reason() {
    return Reason.SIZE;
  }

  /** Returns this plan with another reason, if it is a merge. */
  default Plan because(Reason reason) {
    return this instanceof Merge merge ? new Merge(merge.inputs(), merge.outputs(), reason) : this;
  }

  /** Why a merge was planned. Later releases may add more. */
  enum Reason {
    /** A level or a node had too many bytes or runs, or its tables were too small. */
    SIZE,
    /** Enough entries had been overwritten, deleted or had expired. */
    GARBAGE,
    /** Gets and scans had been slowed enough to pay for it. */
    READS,
    /** The application asked for it, or changed an option. */
    REQUEST
  }

  /** A trivial move: puts runs in another level without reading or writing them. */
  record Move(List<Run> inputs, int level) implements Plan {
    /** Keeps an immutable copy of the inputs. */
    public Move {
      inputs = List.copyOf(inputs);
    }
  }

  /**
   * A compaction proper: replaces runs by new ones, dropping what no reader can see.
   *
   * <p>The outputs divide the key space. A new run never crosses from one to the next, and joins
   * the node of any runs of its level that it overlaps.
   *
   * @param inputs the runs to read, from any levels
   * @param outputs in key order, the first starting at {@link Key#FIRST}
   * @param reason why it was planned
   */
  record Merge(List<Run> inputs, List<Output> outputs, Reason reason) implements Plan {
    /** Keeps immutable copies of the lists. */
    public Merge {
      inputs = List.copyOf(inputs);
      outputs = List.copyOf(outputs);
    }

    /** Creates a merge whose reason is {@link Reason#SIZE}. */
    public Merge(List<Run> inputs, List<Output> outputs) {
      this(inputs, outputs, Reason.SIZE);
    }
  }

  /**
   * Copies the Bloom filters of some {@linkplain TableFormat#HASHED hashed} runs of one level into
   * a summary (LSM-trie's Bloom cluster), so that a single read probes them all.
   */
  record Summarize(List<Run> inputs) implements Plan {
    /** Keeps an immutable copy of the inputs. */
    public Summarize {
      inputs = List.copyOf(inputs);
    }
  }

  /**
   * Estimates garbage. It reads a little from the start of some runs of one level, changes nothing,
   * and tells the strategy what was {@linkplain CompactionStrategy#sampled found}. It counts
   * tombstones as dead, so it suits runs with nothing beneath them.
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

  /** Which files a merge writes its output runs to. */
  sealed interface Home {
    /** Each run gets a new file, in zones shared with its level. This is the usual case. */
    record Shared() implements Home {}

    /** Each run starts a file that can be appended to, in a zone of its own if one is free. */
    record Band() implements Home {}

    /**
     * Runs are appended to the file of the host run, which is not read and must not be an input.
     * All runs of that file are busy meanwhile, and it is deleted with the last of them. If the
     * file did not begin as a {@link Band}, a new band is started instead.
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
