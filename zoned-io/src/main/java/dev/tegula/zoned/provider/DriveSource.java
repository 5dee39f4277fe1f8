package dev.tegula.zoned.provider;

import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.volume.DeviceSource;
import java.nio.file.Path;
import java.util.function.Function;

/** A real device, which is someone else's until it has been formatted. */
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
