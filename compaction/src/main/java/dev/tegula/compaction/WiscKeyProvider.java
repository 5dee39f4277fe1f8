package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;
import java.util.List;
import java.util.Map;

/**
 * Provides WiscKey: {@link LeastRewrite} over keys and blob handles, with large values left in the
 * WAL segment that becomes their blob file. The tree is then a small part of the store, so its
 * levels and tables default to smaller sizes.
 */
public final class WiscKeyProvider implements StrategyProvider {
  private static final Setting<Long> READ_COST = LeastRewrite.readCost("wisckey");

  /** For {@code ServiceLoader}. */
  public WiscKeyProvider() {}

  @Override
  public String name() {
    return "wisckey";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(READ_COST);
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of(
        "values.threshold",
        "512",
        "table.size",
        "8M",
        "level.base",
        "64M",
        "flush.threads",
        "2",
        "compaction.threads",
        "3");
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new LeastRewrite(settings, settings.get(READ_COST));
  }
}
