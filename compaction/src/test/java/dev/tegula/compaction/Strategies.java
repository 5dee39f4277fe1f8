package dev.tegula.compaction;

import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import java.util.Map;

/** Helps to make a strategy without a store. */
final class Strategies {
  private Strategies() {}

  static Settings settings(Map<String, String> given) {
    return new Settings() {
      @Override
      public <T> T get(Setting<T> setting) {
        return given.containsKey(setting.key())
            ? setting.parse(given.get(setting.key()))
            : setting.defaultValue();
      }
    };
  }
}
