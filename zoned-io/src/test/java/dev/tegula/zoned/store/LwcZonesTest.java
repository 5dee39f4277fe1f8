package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.KeyRange;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zone;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.emulated.Geometry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Where the LWC-tree's segments go on zones. */
@ExtendWith(NoLeaks.class)
class LwcZonesTest {
  private static Stats load(int zones, int maxActive) {
    return load(zones, maxActive, 40_000);
  }

  private static Stats load(int zones, int maxActive, int keys) {
    Storage storage =
        InstrumentedZones.storage(
            new SimulatedDisk(),
            new Geometry(256 << 10, zones, 512, maxActive),
            InstrumentedZones.PER_LEVEL,
            device -> device);
    try (Store store =
        InstrumentedZones.open(
            storage,
            Map.of(
                "strategy",
                "lwc",
                "durability",
                "buffered",
                "memtable.size",
                "20K",
                "table.size",
                "16K",
                "level.base",
                "160K"))) {
      for (long n = 0; n < keys; n++) {
        store.put(encode(n * 0x9E3779B97F4A7C15L), value(n, 200));
      }
      store.flush();
      store.awaitIdle();
      assertThat(entries(store.scan(KeyRange.all()))).hasSize(keys);
      assertThat(store.stats().failures()).isZero();
      return store.stats();
    }
  }

  private static List<Zone> deepest(Stats stats) {
    Placement last = new Placement.Table(stats.levels() - 1);
    return stats.zones().stream().filter(zone -> zone.holds().contains(last)).toList();
  }

  @Test
  void eachDTableHasAZoneAndNoneIsCleaned() {
    Stats stats = load(160, ZoneDevice.UNLIMITED, 48_000);
    assertThat(stats.zoneResets()).isGreaterThan(160);
    assertThat(stats.bytesWritten(Stats.Cause.CLEANING)).isZero();
    assertThat(deepest(stats))
        .hasSizeGreaterThan(30)
        .allMatch(zone -> zone.holds().size() == 1 && zone.dead() <= zone.capacity() / 64);
  }

  @Test
  void withFewActiveZonesSegmentsArePacked() {
    assertThat(deepest(load(64, 8)))
        .filteredOn(zone -> zone.state() == Zone.State.WRITING)
        .hasSizeLessThan(3);
  }

  @Test
  void withTooFewZonesForOneEachTheyAreShared() {
    assertThat(deepest(load(56, ZoneDevice.UNLIMITED))).hasSizeGreaterThan(30);
  }
}
