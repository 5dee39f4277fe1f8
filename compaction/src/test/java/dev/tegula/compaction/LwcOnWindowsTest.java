package dev.tegula.compaction;

import dev.tegula.testing.Medium;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

/**
 * The suite under Windows' rules, with the one strategy that appends to files that may be mapped.
 */
class LwcOnWindowsTest extends StoreSuite {
  LwcOnWindowsTest() {
    super(Map.of("strategy", "lwc"), Medium.WINDOWS);
  }
}
