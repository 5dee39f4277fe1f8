package dev.tegula.zoned.store;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class WiscKeyOnZonesTest extends StoreSuite {
  WiscKeyOnZonesTest() {
    super(
        Map.of("strategy", "wisckey", "values.threshold", "8", "values.garbage", "0"),
        new SimulatedZones());
  }
}
