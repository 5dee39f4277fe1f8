package dev.tegula.zoned.emulated;

import dev.tegula.spi.Storage;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.volume.DeviceSource;
import java.util.function.Supplier;

/** The emulated device in some files, which is made with the given geometry if there are none. */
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
