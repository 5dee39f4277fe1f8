package dev.tegula.zoned.store;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class SmrDbOnZonesTest extends StoreSuite {
  SmrDbOnZonesTest() {
    super(Map.of("strategy", "smrdb"), new SimulatedZones());
  }
}
