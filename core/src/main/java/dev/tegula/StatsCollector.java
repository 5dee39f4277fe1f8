package dev.tegula;

import dev.tegula.internal.engine.Gauges;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import java.util.List;

/** Copies the engine's counters and gauges into {@link Stats}, which cannot depend on it. */
final class StatsCollector {
  private StatsCollector() {}

  static Stats collect(Counters counters, Gauges gauges) {
    List<Zone> zones = gauges.space().zones().map(Zones::list).orElse(List.of());
    return new Stats(
        new Stats.Totals(
            counters.operations.freeze(),
            counters.timedOperations.freeze(),
            counters.timedNanos.freeze(),
            counters.bytesWritten.freeze(),
            counters.routed.freeze(),
            counters.stalls.freeze(),
            counters.stallNanos.freeze(),
            counters.userBytes.sum(),
            counters.filterNegatives.sum(),
            counters.filterPositives.sum(),
            counters.filterFalsePositives.sum(),
            counters.flushes.sum(),
            counters.compactions.sum(),
            counters.failures.sum(),
            counters.leaks.sum()),
        new Stats.State(
            gauges.tree(),
            gauges.readStates().memtables(),
            gauges.readStates().memtableBytes(),
            gauges.liveBlobBytes(),
            gauges.deadBlobBytes(),
            gauges.damagedFiles(),
            gauges.snapshots().count(),
            gauges.lsmTree().reads.openScans(),
            gauges.rangeTombstones(),
            zones,
            Gauges.utilisation(zones),
            gauges.space().zones().map(Zones::resets).orElse(0L),
            gauges.space().usable()));
  }
}
