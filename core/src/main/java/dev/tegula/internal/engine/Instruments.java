package dev.tegula.internal.engine;

import dev.tegula.internal.background.Reclaimer;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.metrics.Gauges;
import dev.tegula.internal.view.Reads;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zones;
import java.util.List;
import java.util.Optional;

/** Reads the state of a store from its parts. */
record Instruments(Workshop shop, Reclaimer reclaimer, Reads reads, Optional<Zones> zones)
    implements Gauges {
  @Override
  public Tree tree() {
    return shop.catalog().contents().tree();
  }

  @Override
  public int memtables() {
    return shop.views().memtables();
  }

  @Override
  public long memtableBytes() {
    return shop.views().memtableBytes();
  }

  @Override
  public List<ValueRun> values() {
    return shop.catalog().contents().values();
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
    return shop.catalog().contents().ranges().list().size();
  }

  @Override
  public int cursors() {
    return reads.openScans();
  }
}
