package dev.tegula.compaction;

import dev.tegula.testing.Bounds;
import dev.tegula.testing.Load;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

class LwcSuiteTest extends StoreSuite {
  LwcSuiteTest() {
    super(Map.of("strategy", "lwc"));
  }

  /** About a tenth above the highest measured values, which docs/durability.md lists. */
  @Override
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT.withWriteAmplification(
        switch (load) {
          case UNIFORM -> 4.8;
          case SEQUENTIAL -> 1.1;
          case ZIPFIAN -> 2.7;
          case SHIFTING -> 2.8;
          case DELETE_HEAVY -> 5.2;
        });
  }
}
