package dev.tegula;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class LeveledSuiteTest extends StoreSuite {
  LeveledSuiteTest() {
    super(Map.of("strategy", "leveled"));
  }
}
