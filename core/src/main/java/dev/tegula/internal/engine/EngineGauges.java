package dev.tegula.internal.engine;

import dev.tegula.internal.background.BlobCollector;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.metrics.Gauges;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zones;
import java.util.List;
import java.util.Optional;

/** Reads the state of a store from its parts. */
record EngineGauges(Workshop shop, BlobCollector reclaimer, ReadPath reads, Optional<Zones> zones)
    implements Gauges {
  @Override
  public Tree tree() {
    return shop.versions().contents().tree();
  }

  @Override
  public int memtables() {
    return shop.readStates().memtables();
  }

  @Override
  public long memtableBytes() {
    return shop.readStates().memtableBytes();
  }

  @Override
  public List<BlobFileMetadata> values() {
    return shop.versions().contents().values();
  }

  @Override
  public long deadValueBytes() {
    return reclaimer.deadBytes();
  }

  @Override
  public long usableBytes() {
    return shop.space().usable();
  }

  @Override
  public int snapshots() {
    return shop.snapshots().count();
  }

  @Override
  public int rangeDeletes() {
    return shop.versions().contents().ranges().list().size();
  }

  @Override
  public int cursors() {
    return reads.openScans();
  }
}
