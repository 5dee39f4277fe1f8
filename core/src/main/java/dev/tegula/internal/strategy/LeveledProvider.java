package dev.tegula.internal.strategy;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;

/** Offers leveled compaction, as in LevelDB. */
public final class LeveledProvider implements StrategyProvider {
  public static final String NAME = "leveled";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new Leveled(settings);
  }
}
