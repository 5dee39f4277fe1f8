package dev.tegula.zoned.store;

import dev.tegula.testing.Bounds;
import dev.tegula.testing.Load;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

class GearOnZonesTest extends StoreSuite {
  GearOnZonesTest() {
    super(Map.of("strategy", "gear"), new SimulatedZones());
  }

  /** About a tenth above the highest measured values, which docs/durability.md lists. */
  @Override
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT.withWriteAmplification(
        switch (load) {
          case UNIFORM -> 10.3;
          case SEQUENTIAL -> 1.1;
          case ZIPFIAN -> 5.6;
          case SHIFTING -> 3.7;
          case DELETE_HEAVY -> 8.8;
        });
  }
}
