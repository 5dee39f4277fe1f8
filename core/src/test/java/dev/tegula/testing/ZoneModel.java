package dev.tegula.testing;

import dev.tegula.spi.Placement;
import dev.tegula.spi.Run;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zoning;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Zones of one level each, for a {@link TreeSimulator}. There are as many as it needs. */
final class ZoneModel implements Zoning {
  private static final class Slot {
    final Map<Long, Integer> levels = new HashMap<>();
    long written;
    long live;
  }

  private final long zoneBytes;
  private final Map<Integer, Slot> zones = new HashMap<>();
  private final Map<Integer, Integer> writing = new HashMap<>();
  private final Map<Long, Integer> homes = new HashMap<>();
  private int next;

  ZoneModel(long zoneBytes) {
    this.zoneBytes = zoneBytes;
  }

  /** Returns how much the next table of a level may take. */
  long room(int level) {
    return zoneBytes - zones.get(writingZone(level)).written;
  }

  private int writingZone(int level) {
    return writing.computeIfAbsent(
        level,
        none -> {
          zones.put(next, new Slot());
          return next++;
        });
  }

  void add(Run run, int level) {
    int index = writingZone(level);
    Slot zone = zones.get(index);
    homes.put(run.id(), index);
    zone.levels.put(run.id(), level);
    zone.written += run.bytes();
    zone.live += run.bytes();
    if (zone.written >= zoneBytes - zoneBytes / 64) {
      writing.remove(level);
    }
  }

  void move(Run run, int level) {
    zones.get(indexOf(run)).levels.put(run.id(), level);
  }

  void remove(Run run) {
    int index = homes.remove(run.id());
    Slot zone = zones.get(index);
    zone.levels.remove(run.id());
    zone.live -= run.bytes();
    if (zone.live == 0) {
      zones.remove(index);
      writing.values().remove(index);
    }
  }

  /** Returns the live share of the zones that hold anything. */
  double utilisation() {
    return zones.values().stream().mapToLong(zone -> zone.live).average().orElse(0) / zoneBytes;
  }

  @Override
  public long zoneBytes() {
    return zoneBytes;
  }

  @Override
  public int indexOf(Run run) {
    return homes.get(run.id());
  }

  @Override
  public Zone zone(int index) {
    Slot zone = zones.get(index);
    boolean open = writing.containsValue(index);
    return new Zone(
        index,
        open ? Zone.State.WRITING : Zone.State.FULL,
        zone.levels.values().stream().map(Placement.Table::new).collect(Collectors.toSet()),
        zoneBytes,
        open ? zone.written : Math.max(zoneBytes, zone.written),
        zone.live);
  }
}
