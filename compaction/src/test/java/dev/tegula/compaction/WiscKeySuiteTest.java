package dev.tegula.compaction;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

/** The threshold is low enough for the suite's values, and collection never rests. */
class WiscKeySuiteTest extends StoreSuite {
  WiscKeySuiteTest() {
    super(Map.of("strategy", "wisckey", "values.threshold", "8", "values.garbage", "0"));
  }
}
