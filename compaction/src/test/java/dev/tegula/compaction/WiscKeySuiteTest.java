package dev.tegula.compaction;

import dev.tegula.testing.Bounds;
import dev.tegula.testing.Load;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

/** The threshold is low enough for the suite's values, and collection never rests. */
class WiscKeySuiteTest extends StoreSuite {
  WiscKeySuiteTest() {
    super(Map.of("strategy", "wisckey", "values.threshold", "8", "values.garbage", "0"));
  }

  /** About a tenth above the highest measured values, which docs/durability.md lists. */
  @Override
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT.withWriteAmplification(
        switch (load) {
          case UNIFORM -> 9.2;
          case SEQUENTIAL -> 1.1;
          case ZIPFIAN -> 5.4;
          case SHIFTING -> 2.9;
          case DELETE_HEAVY -> 7.8;
        });
  }
}
