package dev.tegula.internal.strategy;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;
import java.util.List;
import java.util.Map;

/**
 * Offers the default strategy, which is tiered where keys are written, and leveled where they are
 * read.
 */
public final class AdaptiveProvider implements StrategyProvider {
  public static final String NAME = "adaptive";

  /** The garbage that tables may hold, as a percentage of their live data. */
  static final Setting<Integer> SPACE = Setting.count("adaptive.space", 25, 1, 1000);

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(SPACE);
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of("values.threshold", "auto");
  }

  @Override
  public boolean needsGarbageEstimates() {
    return true;
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new LeveledFallback(settings);
  }
}
