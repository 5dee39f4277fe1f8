package dev.tegula.zoned.emulated;

import dev.tegula.spi.Storage;
import dev.tegula.zoned.device.DeviceContract;
import dev.tegula.zoned.device.ZoneDevice;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class EmulatedDeviceTest extends DeviceContract {
  @TempDir Path folder;

  @Override
  protected ZoneDevice open() {
    return EmulatedDevice.open(Storage.directory(folder), () -> new Geometry(4 << 20, 16, 4096, 6));
  }
}
