package dev.tegula;

import dev.tegula.testing.Bounds;
import dev.tegula.testing.Load;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

class LeveledSuiteTest extends StoreSuite {
  LeveledSuiteTest() {
    super(Map.of("strategy", "leveled"));
  }

  @Override
  protected boolean racesInFull() {
    return true;
  }

  /** About a tenth above the highest measured values, which docs/durability.md lists. */
  @Override
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT.withWriteAmplification(
        switch (load) {
          case UNIFORM -> 9.7;
          case SEQUENTIAL -> 1.1;
          case ZIPFIAN -> 6.1;
          case SHIFTING -> 2.3;
          case DELETE_HEAVY -> 8.7;
        });
  }
}
