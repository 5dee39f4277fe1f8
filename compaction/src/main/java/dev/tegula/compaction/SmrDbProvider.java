package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;
import java.util.List;

/** Offers SMRDB, the baseline of the GearDB and LWC-tree papers. */
public final class SmrDbProvider implements StrategyProvider {
  private static final Setting<Integer> OVERLAP = Setting.count("smrdb.overlap", 6, 1, 100);

  /** For {@code ServiceLoader}. */
  public SmrDbProvider() {}

  @Override
  public String name() {
    return "smrdb";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(OVERLAP);
  }

  @Override
  public boolean needsZones() {
    return true;
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new SmrDb(settings, settings.get(OVERLAP));
  }
}
