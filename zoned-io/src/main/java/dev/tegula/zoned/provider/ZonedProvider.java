package dev.tegula.zoned.provider;

import dev.tegula.Options;
import dev.tegula.StoreException;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import dev.tegula.spi.Zones;
import dev.tegula.zoned.volume.CleaningPolicy;
import dev.tegula.zoned.volume.DeviceSource;
import dev.tegula.zoned.volume.VolumeOptions;
import dev.tegula.zoned.volume.ZonedStorage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The base of the zoned storage providers, which differ only in how they open the device. */
public abstract sealed class ZonedProvider implements StorageProvider
    permits EmulatedZonesProvider, ZonedBlockProvider, LibzbcProvider {
  private static final Setting<Integer> FREE = Setting.count("zone.gc.free", 0, 0, 99);

  /**
   * The read cache is direct memory, whose limit defaults to the maximum heap size. So the default
   * is at most an eighth of that.
   */
  private static final Setting<Long> CACHE =
      Setting.size(
          "zone.cache", Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8), 0, 1L << 38);

  private final String name;
  private final List<Setting<?>> settings;

  ZonedProvider(String name, Setting<?>... own) {
    this.name = name;
    this.settings = Stream.concat(Stream.of(FREE, CACHE), Stream.of(own)).toList();
  }

  /** Returns the device at a path, through the back end that the options or the path call for. */
  public static DeviceSource sourceAt(Path path, Options options) {
    String kind = options.asMap().get("storage");
    Settings settings =
        new Settings() {
          @Override
          public <T> T get(Setting<T> setting) {
            String value = options.asMap().get(setting.key());
            return value == null ? setting.defaultValue() : setting.parse(value);
          }
        };
    return Stream.of(new EmulatedZonesProvider(), new ZonedBlockProvider(), new LibzbcProvider())
        .filter(provider -> kind == null ? provider.recognizes(path) : provider.name().equals(kind))
        .findFirst()
        .orElseThrow(
            () ->
                new StoreException(
                    path
                        + (Files.exists(path)
                            ? " is not a zoned device. A store in a directory needs no formatting."
                            : " does not exist.")))
        .source(path, settings);
  }

  abstract DeviceSource source(Path path, Settings settings);

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final List<Setting<?>> settings() {
    return settings;
  }

  @Override
  public final Storage open(Path path, Settings settings) {
    return open(source(path, settings), settings);
  }

  static Storage open(DeviceSource source, Settings settings) {
    VolumeOptions tuning =
        new VolumeOptions(
            settings.get(Zones.PLACEMENT).equals("mixed"),
            settings.get(Zones.GC).equals("greedy")
                ? CleaningPolicy.GREEDY
                : CleaningPolicy.COST_BENEFIT,
            settings.get(FREE),
            settings.get(CACHE));
    return new ZonedStorage(source, tuning);
  }
}
