package dev.tegula.zoned.store;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class LwcOnZonesTest extends StoreSuite {
  LwcOnZonesTest() {
    super(Map.of("strategy", "lwc"), new SimulatedZones());
  }
}
