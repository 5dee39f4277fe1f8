package dev.tegula.zoned.emulated;

import dev.tegula.spi.Storage;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.volume.DeviceSource;
import java.util.function.Supplier;

/**
 * Opens the emulated device in {@code files}, or creates one with the supplied geometry if there
 * are no files.
 */
public record EmulatedSource(Storage files, Supplier<Geometry> ifNew) implements DeviceSource {
  @Override
  public String location() {
    return files.location();
  }

  @Override
  public boolean isVacant() {
    return files.list().isEmpty();
  }

  @Override
  public boolean isPrivate() {
    return true;
  }

  @Override
  public ZoneDevice open() {
    return EmulatedDevice.open(files, ifNew);
  }
}
