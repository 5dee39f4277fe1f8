package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;
import java.util.List;
import java.util.Map;

/** Provides WOKV: {@link LeastRewrite}, with more flush and compaction threads by default. */
public final class WokvProvider implements StrategyProvider {
  private static final Setting<Long> READ_COST = LeastRewrite.readCost("wokv");

  /** For {@code ServiceLoader}. */
  public WokvProvider() {}

  @Override
  public String name() {
    return "wokv";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(READ_COST);
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of("flush.threads", "2", "compaction.threads", "3");
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new LeastRewrite(settings, settings.get(READ_COST));
  }
}
