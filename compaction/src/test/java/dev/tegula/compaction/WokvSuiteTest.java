package dev.tegula.compaction;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class WokvSuiteTest extends StoreSuite {
  WokvSuiteTest() {
    super(Map.of("strategy", "wokv", "wokv.read.cost", "1M"));
  }
}
