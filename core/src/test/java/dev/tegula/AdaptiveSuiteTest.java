package dev.tegula;

import dev.tegula.testing.Bounds;
import dev.tegula.testing.Load;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

class AdaptiveSuiteTest extends StoreSuite {
  AdaptiveSuiteTest() {
    super(Map.of("strategy", "adaptive"));
  }

  /** About a tenth above the highest measured values, which docs/durability.md lists. */
  @Override
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT.withWriteAmplification(
        switch (load) {
          case UNIFORM -> 4.3;
          case SEQUENTIAL -> 1.1;
          case ZIPFIAN -> 2.7;
          case SHIFTING -> 1.7;
          case DELETE_HEAVY -> 3.7;
        });
  }
}
