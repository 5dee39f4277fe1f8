package dev.tegula.zoned.provider;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zones;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.emulated.EmulatedDevice;
import dev.tegula.zoned.emulated.EmulatedSource;
import dev.tegula.zoned.emulated.Geometry;
import dev.tegula.zoned.volume.DeviceSource;
import dev.tegula.zoned.volume.ZonedStorage;
import java.nio.file.Path;

/** Offers zones that are files in a directory. */
public final class EmulatedZonesProvider extends ZonedProvider {
  private static final int BLOCK_SIZE = 4 << 10;

  /**
   * The journal space to allow for each zone's files. The list of all files must fit in one zone,
   * which limits the zone count.
   */
  private static final int JOURNAL_BYTES_PER_ZONE = 256;

  private static final Setting<Integer> ACTIVE = Setting.count("zone.active", 0, 0, 1 << 20);

  /** For {@code ServiceLoader}. */
  public EmulatedZonesProvider() {
    super("emulated-zones", ACTIVE);
  }

  @Override
  public boolean recognizes(Path path) {
    return EmulatedDevice.isIn(path);
  }

  @Override
  DeviceSource source(Path path, Settings settings) {
    return new EmulatedSource(Storage.directory(path, settings), () -> geometry(settings));
  }

  /**
   * Returns zoned storage whose zones are emulated in {@code files}. It takes ownership of {@code
   * files}.
   */
  public static Storage over(Storage files, Settings settings) {
    return open(new EmulatedSource(files, () -> geometry(settings)), settings);
  }

  private static Geometry geometry(Settings settings) {
    long size = settings.get(Zones.SIZE);
    int count = settings.get(Zones.COUNT);
    int active = settings.get(ACTIVE);
    checkArgument(
        count <= size / JOURNAL_BYTES_PER_ZONE,
        "With zones of %s bytes, zone.count can be at most %s, not %s.",
        size,
        size / JOURNAL_BYTES_PER_ZONE,
        count);
    checkArgument(
        active == 0 || active >= ZonedStorage.MIN_ACTIVE,
        "The option zone.active must be 0, for no limit, or at least %s.",
        ZonedStorage.MIN_ACTIVE);
    return new Geometry(size, count, BLOCK_SIZE, active == 0 ? ZoneDevice.UNLIMITED : active);
  }
}
