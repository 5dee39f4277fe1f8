package dev.tegula.cli.bench.device;

import dev.tegula.spi.Storage;
import dev.tegula.testing.Medium;
import dev.tegula.testing.StoreSuite;
import java.util.Map;
import java.util.Random;

/** The suite on a modelled drive whose waits take no time. */
class ModelledSuiteTest extends StoreSuite {
  private static final Device.Timer NO_WAITS =
      new Device.Timer() {
        @Override
        public long now() {
          return 0;
        }

        @Override
        public void sleepUntil(long time) {}
      };

  ModelledSuiteTest() {
    super(
        Map.of("strategy", "lwc"),
        new Medium() {
          @Override
          public Storage over(Storage disk, Random random) {
            return new ModelledStorage(
                disk, new Device(DeviceModel.SSD.scaledDown(512), NO_WAITS), 64 << 10);
          }

          @Override
          public Map<String, String> options() {
            return Map.of("storage", ModelledProvider.NAME, "device.scale", "512");
          }
        });
  }
}
