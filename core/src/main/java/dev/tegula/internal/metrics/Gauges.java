package dev.tegula.internal.metrics;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import java.util.List;
import java.util.Optional;

/** The state of a store that rises and falls. Safe to read from any thread, even after close. */
public interface Gauges {
  Tree tree();

  /** Returns how many memtables hold writes that are not yet in tables. */
  int memtables();

  /** Returns the direct memory of all memtables, counting those that only cursors still hold. */
  long memtableBytes();

  List<BlobFileMetadata> values();

  /** Returns how much of the value files was dead when last measured. */
  long deadValueBytes();

  default long liveValueBytes() {
    return Math.max(
        0, values().stream().mapToLong(BlobFileMetadata::bytes).sum() - deadValueBytes());
  }

  Optional<Zones> zones();

  /** Returns how large tables and value files can grow on zones, or zero if there are none. */
  long usableBytes();

  int snapshots();

  int cursors();

  int rangeDeletes();

  /** Returns the live share of the zones that are writing or full, or zero if there are none. */
  static double utilisation(List<Zone> zones) {
    List<Zone> used =
        zones.stream()
            .filter(zone -> zone.state() == Zone.State.WRITING || zone.state() == Zone.State.FULL)
            .toList();
    return (double) used.stream().mapToLong(Zone::live).sum()
        / Math.max(1, used.stream().mapToLong(Zone::capacity).sum());
  }
}
