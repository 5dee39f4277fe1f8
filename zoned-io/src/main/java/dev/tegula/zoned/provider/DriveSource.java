package dev.tegula.zoned.provider;

import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.volume.DeviceSource;
import java.nio.file.Path;
import java.util.function.Function;

/** Opens a physical drive, which may hold other data and so is never formatted implicitly. */
record DriveSource(Path path, Function<Path, ZoneDevice> opener) implements DeviceSource {
  @Override
  public String location() {
    return path.toAbsolutePath().toString();
  }

  @Override
  public ZoneDevice open() {
    return opener.apply(path.toAbsolutePath());
  }
}
