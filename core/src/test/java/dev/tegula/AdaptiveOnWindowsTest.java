package dev.tegula;

import dev.tegula.testing.Medium;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

/** The suite under Windows' rules for mapped and open files. */
class AdaptiveOnWindowsTest extends StoreSuite {
  AdaptiveOnWindowsTest() {
    super(Map.of("strategy", "adaptive"), Medium.WINDOWS);
  }
}
