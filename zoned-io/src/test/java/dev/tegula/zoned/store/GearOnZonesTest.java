package dev.tegula.zoned.store;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class GearOnZonesTest extends StoreSuite {
  GearOnZonesTest() {
    super(Map.of("strategy", "gear"), new SimulatedZones());
  }
}
