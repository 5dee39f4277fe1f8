package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;
import java.util.List;

/** Offers the LWC-tree: compaction that appends instead of rewriting. */
public final class LwcProvider implements StrategyProvider {
  static final Setting<Long> BAND = Setting.size("lwc.band", 0, 0, 1L << 40);
  static final Setting<Integer> DIVISION = Setting.count("lwc.division", 10, 2, 32);
  static final Setting<Integer> FILL = Setting.count("lwc.fill", 30, 0, 50);
  static final Setting<Integer> SEGMENTS = Setting.count("lwc.segments", 16, 2, 256);
  static final Setting<Boolean> BALANCE = Setting.flag("lwc.balance", true);

  /** For {@code ServiceLoader}. */
  public LwcProvider() {}

  @Override
  public String name() {
    return "lwc";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(BAND, DIVISION, FILL, SEGMENTS, BALANCE);
  }

  @Override
  public CompactionStrategy create(Settings settings) {
    return new Lwc(settings);
  }
}
