package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.StrategyProvider;
import dev.tegula.spi.TableFormat;
import java.util.List;
import java.util.Map;

/** Offers LSM-trie: very many small items, in hash order, with almost no index. */
public final class LsmTrieProvider implements StrategyProvider {
  static final Setting<Integer> HEIGHT = Setting.count("lsm-trie.height", 32, 8, 256);
  static final Setting<Integer> GARBAGE = Setting.count("lsm-trie.garbage", 25, 5, 90);
  static final Setting<Long> FILTER_MEMORY =
      Setting.size("lsm-trie.filter.memory", 256L << 20, 0, 1L << 50);
  private static final Setting<String> TABLES =
      Setting.choice("lsm-trie.tables", "hashed", "sorted");

  /** For {@code ServiceLoader}. */
  public LsmTrieProvider() {}

  static boolean isHashed(Settings settings) {
    return settings.get(TABLES).equals("hashed") && settings.get(Shape.COMPRESSION).equals("none");
  }

  @Override
  public String name() {
    return "lsm-trie";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(TABLES, HEIGHT, GARBAGE, FILTER_MEMORY);
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of("filter.bits", "16", "level0.trigger", "8");
  }

  @Override
  public TableFormat format(Settings settings) {
    return isHashed(settings) ? TableFormat.HASHED : TableFormat.SORTED;
  }

  @Override
  public boolean hashesKeys() {
    return true;
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new LsmTrie(settings);
  }
}
