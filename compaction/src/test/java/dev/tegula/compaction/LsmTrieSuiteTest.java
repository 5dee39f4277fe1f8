package dev.tegula.compaction;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

/** Piles are low and always clustered, so that short histories meet every kind of step. */
class LsmTrieSuiteTest extends StoreSuite {
  LsmTrieSuiteTest() {
    super(Map.of("strategy", "lsm-trie", "lsm-trie.height", "8", "lsm-trie.filter.memory", "40"));
  }
}
