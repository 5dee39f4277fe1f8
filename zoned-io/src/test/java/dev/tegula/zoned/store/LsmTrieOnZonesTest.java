package dev.tegula.zoned.store;

import dev.tegula.testing.StoreSuite;
import java.util.Map;

class LsmTrieOnZonesTest extends StoreSuite {
  LsmTrieOnZonesTest() {
    super(Map.of("strategy", "lsm-trie", "lsm-trie.filter.memory", "200"), new SimulatedZones());
  }
}
