package dev.tegula.spi;

import java.util.List;
import java.util.Map;

/** Offers a {@link CompactionStrategy} through {@link java.util.ServiceLoader}. */
public interface StrategyProvider {
  /** Returns the value of the option {@code strategy} that selects this one, in lower case. */
  String name();

  /** Returns the strategy's own options. Their keys start with its name and a dot. */
  default List<Setting<?>> settings() {
    return List.of();
  }

  /** Returns the defaults that the strategy prefers for the engine's options, by key. */
  default Map<String, String> defaults() {
    return Map.of();
  }

  /** Returns whether it works only on zones. Given an empty directory, it gets emulated ones. */
  default boolean needsZones() {
    return false;
  }

  /** Creates the strategy for one open store. */
  CompactionStrategy create(Settings settings);
}
