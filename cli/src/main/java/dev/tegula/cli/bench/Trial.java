package dev.tegula.cli.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The work of one benchmark JVM: a sequence of workloads on one engine.
 *
 * @param peer the name of the peer, or null for Tegula
 * @param options Tegula's options. Peers use only those of {@link Peer.Terms}
 * @param text whether values are JSON
 * @param operations the operation count of each workload, except the fills and the full scan
 * @param rate the operations to start each second, or zero for no limit
 * @param peerCache the size of a peer's cache, or zero for one that holds all the data
 * @param cold whether to skip the JVM's warm-up
 * @param scenario the store of the matrix to run, in place of the workloads, records and threads
 */
record Trial(
    String label,
    @Nullable String peer,
    Map<String, String> options,
    List<BenchWorkload> workloads,
    int records,
    int valueSize,
    boolean text,
    int operations,
    int threads,
    int rate,
    long peerCache,
    boolean cold,
    @Nullable Scenario scenario) {
  private static final long SCALED_DOWN_BYTES = 150 << 20;

  /** Returns a smaller trial for warm-up, which exercises the same code in a few seconds. */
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
        text,
        operations,
        threads,
        rate,
        peerCache,
        cold,
        scenario);
  }
}
