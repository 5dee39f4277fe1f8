package dev.tegula.cli.bench.device;

import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import dev.tegula.zoned.provider.EmulatedZonesProvider;
import java.nio.file.Path;
import java.util.List;

/**
 * Offers {@code storage=modelled}: a directory that is as slow as a model of a drive. The SMR drive
 * has emulated zones.
 */
public final class ModelledProvider implements StorageProvider {
  public static final String NAME = "modelled";
  public static final Setting<String> MODEL = Setting.choice("device.model", "ssd", "disk", "smr");
  private static final Setting<Long> CACHE = Setting.size("device.cache", 64 << 20, 0, 16L << 30);
  private static final Setting<Integer> SCALE = Setting.count("device.scale", 1, 1, 512);

  /** For {@code ServiceLoader}. */
  public ModelledProvider() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(MODEL, CACHE, SCALE);
  }

  @Override
  public boolean recognizes(Path path) {
    return false;
  }

  @Override
  public Storage open(Path path, Settings settings) {
    return switch (settings.get(MODEL)) {
      case "ssd" -> directory(path, DeviceModel.SSD, settings);
      case "disk" -> directory(path, DeviceModel.DISK, settings);
      default -> EmulatedZonesProvider.over(directory(path, DeviceModel.SMR, settings), settings);
    };
  }

  private static Storage directory(Path path, DeviceModel model, Settings settings) {
    Device device = new Device(model.scaledDown(settings.get(SCALE)), Device.REAL_TIME);
    return new ModelledStorage(Storage.directory(path, settings), device, settings.get(CACHE));
  }
}
