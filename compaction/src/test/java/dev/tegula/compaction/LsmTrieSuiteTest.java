package dev.tegula.compaction;

import dev.tegula.testing.Bounds;
import dev.tegula.testing.Load;
import dev.tegula.testing.StoreSuite;
import java.util.Map;

/** Piles are low and always clustered, so that short histories meet every kind of step. */
class LsmTrieSuiteTest extends StoreSuite {
  LsmTrieSuiteTest() {
    super(Map.of("strategy", "lsm-trie", "lsm-trie.height", "8", "lsm-trie.filter.memory", "40"));
  }

  /** About a tenth above the highest measured values, which docs/durability.md lists. */
  @Override
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT.withWriteAmplification(
        switch (load) {
          case UNIFORM -> 4.3;
          case SEQUENTIAL -> 4.3;
          case ZIPFIAN -> 2.5;
          case SHIFTING -> 2.2;
          case DELETE_HEAVY -> 3.6;
        });
  }
}
