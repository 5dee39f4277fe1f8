package dev.tegula.zoned.provider;

import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.zoned.drive.Libzbc;
import dev.tegula.zoned.volume.DeviceSource;
import java.nio.file.Path;

/** Offers SMR drives through libzbc. */
public final class LibzbcProvider extends ZonedProvider {
  private static final Setting<String> LIBRARY = Setting.of("libzbc.path", "", text -> text);

  /** For {@code ServiceLoader}. */
  public LibzbcProvider() {
    super("libzbc", LIBRARY);
  }

  @Override
  public boolean recognizes(Path path) {
    return Libzbc.recognizes(path);
  }

  @Override
  DeviceSource source(Path path, Settings settings) {
    return new DriveSource(path, device -> Libzbc.open(device, settings.get(LIBRARY)));
  }
}
