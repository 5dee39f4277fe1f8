package dev.tegula.zoned.emulated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.spi.Storage;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.zoned.device.DeviceContract;
import dev.tegula.zoned.device.ZoneDevice;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmulatedDeviceTest extends DeviceContract {
  @TempDir Path folder;

  @Override
  protected ZoneDevice open() {
    return EmulatedDevice.open(Storage.directory(folder), () -> new Geometry(4 << 20, 16, 4096, 6));
  }

  @Test
  void aDeviceWhoseCreationWasKilledSurvivesAPowerCutAfterItsFirstWrite() {
    Random random = new Random(1);
    SimulatedDisk first = new SimulatedDisk();
    List<SimulatedDisk> killed = new ArrayList<>();
    first.observe((operation, name) -> killed.add(first.afterKill(random)));
    openOn(first).close();

    for (SimulatedDisk disk : killed) {
      try (ZoneDevice device = openOn(disk)) {
        device.write(0, 0, new byte[4096], 0, 4096);
        for (int i = 0; i < 50; i++) {
          try (ZoneDevice recovered = openOn(disk.afterPowerCut(random))) {
            assertThat(recovered.report()).hasSize(16);
          }
        }
      }
    }
  }

  private static ZoneDevice openOn(SimulatedDisk disk) {
    return EmulatedDevice.open(
        disk.storage(), () -> new Geometry(8192, 16, 4096, ZoneDevice.UNLIMITED));
  }
}
