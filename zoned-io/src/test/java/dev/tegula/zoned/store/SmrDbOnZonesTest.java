package dev.tegula.zoned.store;

import dev.tegula.testing.Bounds;
import dev.tegula.testing.Load;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

class SmrDbOnZonesTest extends StoreSuite {
  SmrDbOnZonesTest() {
    super(Map.of("strategy", "smrdb"), new SimulatedZones());
  }

  /** About a tenth above the highest measured values, which docs/durability.md lists. */
  @Override
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT.withWriteAmplification(
        switch (load) {
          case UNIFORM -> 7.2;
          case SEQUENTIAL -> 2.2;
          case ZIPFIAN -> 4.1;
          case SHIFTING -> 2.5;
          case DELETE_HEAVY -> 5.2;
        });
  }
}
