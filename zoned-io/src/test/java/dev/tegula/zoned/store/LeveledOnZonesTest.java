package dev.tegula.zoned.store;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class LeveledOnZonesTest extends StoreSuite {
  LeveledOnZonesTest() {
    super(Map.of("strategy", "leveled"), new SimulatedZones());
  }

  @Override
  protected boolean racesInFull() {
    return true;
  }
}
