package dev.tegula.cli.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one JVM measures: some workloads in turn, on one engine.
 *
 * @param peer the name of the peer, or null for Tegula
 * @param options Tegula's, of which peers heed {@code memtable.size} and {@code durability}
 * @param operations for each workload but the fills and the scan
 * @param rate the operations a second at which they arrive, or zero for as fast as they are done
 * @param cold whether to leave out the warming up of the JVM
 * @param peerCache the size of a peer's cache, or zero for one that holds everything
 */
record Trial(
    String label,
    @Nullable String peer,
    Map<String, String> options,
    List<BenchWorkload> workloads,
    int records,
    int valueSize,
    int operations,
    int threads,
    int rate,
    long peerCache,
    boolean cold) {
  private static final long SCALED_DOWN_BYTES = 150 << 20;

  /** Returns a trial that takes the same paths through the engine in a few seconds. */
  Trial scaledDown() {
    Map<String, String> small = new HashMap<>(options);
    small.putAll(
        Map.of(
            "memtable.size",
            "8M",
            "table.size",
            "4M",
            "level.base",
            "32M",
            "values.segment",
            "16M"));
    small.keySet().removeAll(List.of("zone.size", "zone.count"));
    int count = (int) Math.min(records, SCALED_DOWN_BYTES / (valueSize + 50) + 1);
    return new Trial(
        label,
        peer,
        small,
        workloads,
        count,
        valueSize,
        operations,
        threads,
        rate,
        peerCache,
        cold);
  }
}
