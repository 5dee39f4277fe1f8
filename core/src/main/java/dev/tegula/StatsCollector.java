package dev.tegula;

import dev.tegula.internal.engine.Gauges;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Copies the engine's counters and gauges into {@link Stats}, which cannot depend on it. */
final class StatsCollector {
  private StatsCollector() {}

  private static Map<String, Stats.KeyspaceStats> keyspaces(Gauges gauges) {
    Map<String, Stats.KeyspaceStats> byName = new TreeMap<>();
    for (LsmTree tree : gauges.keyspaces().all()) {
      byName.put(
          tree.name,
          new Stats.KeyspaceStats(Gauges.keys(tree), Gauges.bytes(tree), tree.backlog()));
    }
    return Collections.unmodifiableMap(byName);
  }

  static Stats collect(Counters counters, Gauges gauges) {
    List<Zone> zones = gauges.space().zones().map(Zones::list).orElse(List.of());
    return new Stats(
        new Stats.Totals(
            counters.operations.freeze(),
            counters.timedOperations.freeze(),
            counters.timedNanos.freeze(),
            counters.bytesWritten.freeze(),
            counters.routed.freeze(),
            counters.compacted.freeze(),
            counters.stalls.freeze(),
            counters.stallNanos.freeze(),
            counters.userBytes(),
            counters.filterNegatives.sum(),
            counters.filterPositives.sum(),
            counters.filterFalsePositives.sum(),
            counters.flushes.sum(),
            counters.compactions.sum(),
            counters.failures.sum(),
            counters.conflicts.sum(),
            counters.leaks.sum()),
        new Stats.State(
            gauges.trees(),
            keyspaces(gauges),
            gauges.memtables(),
            gauges.memtableBytes(),
            gauges.liveBlobBytes(),
            gauges.deadBlobBytes(),
            gauges.damagedFiles(),
            gauges.snapshots().count(),
            gauges.cursors(),
            gauges.rangeTombstones(),
            zones,
            Gauges.utilisation(zones),
            gauges.space().zones().map(Zones::resets).orElse(0L),
            gauges.space().usable()));
  }
}
