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

  /**
   * Returns whether it keeps keys in hash order. Each {@link Key} that it sees then starts with
   * eight bytes of the key's hash, and users cannot scan a range. A store can never change its
   * order.
   */
  default boolean hashesKeys() {
    return false;
  }

  /**
   * Returns whether it uses {@link Run#obsoletedBytes}, which costs some lookups for each table.
   */
  default boolean needsGarbageEstimates() {
    return false;
  }

  /** Returns the format of new tables. */
  default TableFormat format(Settings settings) {
    return TableFormat.SORTED;
  }

  /** Creates the strategy for one open store. */
  CompactionStrategy create(Settings settings);
}
