package dev.tegula.zoned.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.spi.Storage;
import dev.tegula.testing.Medium;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.emulated.EmulatedSource;
import dev.tegula.zoned.emulated.Geometry;
import dev.tegula.zoned.volume.CleaningPolicy;
import dev.tegula.zoned.volume.DeviceSource;
import dev.tegula.zoned.volume.VolumeOptions;
import dev.tegula.zoned.volume.ZonedStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Emulated zones on the suite's disk. They are tiny, so that a short history crosses many of them,
 * and most opens clean eagerly, so that crashes and faults strike the cleaner too.
 */
final class SimulatedZones implements Medium {
  private static final int JOURNAL_ZONE = 256 << 10;
  private static final int DATA_ZONE = 8 << 10;
  private static final int ZONES = 1200;

  @Override
  public Storage over(Storage disk, Random random) {
    int active = List.of(5, 8, ZoneDevice.UNLIMITED).get(random.nextInt(3));
    DeviceSource files =
        new EmulatedSource(disk, () -> new Geometry(JOURNAL_ZONE, ZONES, 64, active));
    VolumeOptions tuning =
        new VolumeOptions(
            random.nextBoolean(),
            random.nextBoolean() ? CleaningPolicy.GREEDY : CleaningPolicy.COST_BENEFIT,
            List.of(0, 99, 100).get(random.nextInt(3)),
            random.nextInt(8) == 0 ? 1 << 20 : 0);
    return new ZonedStorage(new AlteredSource(files, Shortened::new), tuning);
  }

  @Override
  public Map<String, String> options() {
    return Map.of(
        "storage",
        "emulated-zones",
        "zone.size",
        "512K",
        "zone.count",
        "256",
        "zone.active",
        "8",
        "zone.gc.free",
        "90");
  }

  /** Leaves only the journal's zones their full capacity. */
  private static final class Shortened extends ForwardingDevice {
    Shortened(ZoneDevice device) {
      super(device);
    }

    @Override
    public List<ZoneReport> report() {
      List<ZoneReport> zones = new ArrayList<>(super.report());
      for (int zone = 2; zone < zones.size(); zone++) {
        ZoneReport whole = zones.get(zone);
        zones.set(
            zone,
            new ZoneReport(whole.condition(), DATA_ZONE, Math.min(DATA_ZONE, whole.pointer())));
      }
      return zones;
    }

    @Override
    public void write(int zone, long offset, byte[] bytes, int from, int length) {
      assertThat(offset + length).isLessThanOrEqualTo(zone < 2 ? JOURNAL_ZONE : DATA_ZONE);
      super.write(zone, offset, bytes, from, length);
      if (zone >= 2 && offset + length == DATA_ZONE) {
        finish(zone);
      }
    }
  }
}
