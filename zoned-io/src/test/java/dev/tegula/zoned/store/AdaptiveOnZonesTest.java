package dev.tegula.zoned.store;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class AdaptiveOnZonesTest extends StoreSuite {
  AdaptiveOnZonesTest() {
    super(Map.of("strategy", "adaptive"), new SimulatedZones());
  }
}
