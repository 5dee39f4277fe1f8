package dev.tegula.compaction;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class LwcSuiteTest extends StoreSuite {
  LwcSuiteTest() {
    super(Map.of("strategy", "lwc"));
  }
}
