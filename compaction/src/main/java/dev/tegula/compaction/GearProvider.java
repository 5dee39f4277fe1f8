package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;
import java.util.List;

/** Offers GearDB: compaction that empties whole zones, so that none needs cleaning. */
public final class GearProvider implements StrategyProvider {
  static final Setting<Integer> WINDOW = Setting.count("gear.window", 4, 1, 1000);
  static final Setting<Integer> BUDGET = Setting.count("gear.budget", 4, 2, 1000);
  static final Setting<Boolean> PASS_DOWN = Setting.flag("gear.passdown", true);

  /** For {@code ServiceLoader}. */
  public GearProvider() {}

  @Override
  public String name() {
    return "gear";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(WINDOW, BUDGET, PASS_DOWN);
  }

  @Override
  public boolean needsZones() {
    return true;
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new Gear(settings);
  }
}
