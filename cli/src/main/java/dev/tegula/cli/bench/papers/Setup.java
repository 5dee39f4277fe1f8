package dev.tegula.cli.bench.papers;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.cli.bench.Trial;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the papers' experiments have in common: their scale, and the baseline.
 *
 * @param bytes about how much data a store holds
 * @param gets how many gets are timed on a real drive
 * @param peers the other stores to run beside the baseline
 * @param cgroup the directory of the control group, unless none could be made
 */
record Setup(long bytes, int gets, List<String> peers, @Nullable String cgroup) {
  static final String BASELINE = "baseline";

  /** The smallest memory limit that leaves room for the JIT compilers and the memtables. */
  private static final long LEAST_MEMORY = 80 << 20;

  private static final long LEVELDB_CACHE = 8 << 20;

  /** Returns the options of {@code leveled} as LevelDB runs, with its sizes divided by a scale. */
  static Map<String, String> baseline(int scale) {
    return Map.of(
        "strategy", "leveled",
        "memtable.count", "2",
        "flush.threads", "0",
        "compaction.threads", "1",
        "memtable.size", Integer.toString((4 << 20) / scale),
        "table.size", Integer.toString((2 << 20) / scale),
        "level.base", Integer.toString((10 << 20) / scale));
  }

  static Map<String, String> with(Map<String, String> options, Map<String, String> changes) {
    return ImmutableMap.<String, String>builder()
        .putAll(options)
        .putAll(changes)
        .buildKeepingLast();
  }

  static Trial trial(String label, Map<String, String> options, Experiment experiment) {
    return new Trial(label, null, options, 0, experiment);
  }

  /** Returns a trial of each peer, with LevelDB's own memtable and cache. */
  List<Trial> peerTrials(String prefix, Experiment experiment) {
    return peers.stream()
        .map(peer -> new Trial(prefix + peer, peer, baseline(1), LEVELDB_CACHE, experiment))
        .toList();
  }

  /** Returns how many records of a value size make a multiple of the usual amount of data. */
  int records(int valueSize, double multiple) {
    return Ints.saturatedCast(
        Math.max(16, (long) (bytes * multiple) / (Dataset.KEY_SIZE + valueSize)));
  }

  private long memory(double share) {
    return Math.max(LEAST_MEMORY, (long) (bytes * share));
  }

  /** Limits an experiment's memory to a share of the usual amount of data. */
  Experiment limited(Experiment experiment, double share) {
    return experiment.within(cgroup, memory(share));
  }

  /** Describes that limit. */
  String describeMemory(double share) {
    return cgroup == null
        ? "Memory could not be limited, so the data may all be in the page cache."
        : "They run on this machine's drive, with "
            + (memory(share) >> 20)
            + " MiB of memory beside the heap.";
  }

  static String size(long bytes) {
    return bytes >= 10 << 20
        ? (bytes >> 20) + " MiB"
        : bytes >= 1 << 10 ? (bytes >> 10) + " KiB" : bytes + " B";
  }
}
