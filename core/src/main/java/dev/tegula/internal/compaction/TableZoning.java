package dev.tegula.internal.compaction;

import dev.tegula.internal.io.FileNames;
import dev.tegula.spi.Run;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import dev.tegula.spi.Zoning;

/** Tells a strategy where its runs are, by the names of their files. */
record TableZoning(Zones zones, FileNames names) implements Zoning {
  @Override
  public long zoneBytes() {
    return zones.zoneBytes();
  }

  @Override
  public int blockBytes() {
    return zones.blockBytes();
  }

  @Override
  public int indexOf(Run run) {
    return zones.indexOf(names.table(run.file()));
  }

  @Override
  public Zone zone(int index) {
    return zones.zone(index);
  }
}
