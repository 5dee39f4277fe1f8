package dev.tegula.internal.config;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tegula.internal.strategy.LeveledProvider;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The options of a store or keyspace, as the manifest records them. The entry {@code defaults}
 * lists the keys that the user never set, which take the new strategy's defaults when the strategy
 * changes. Format version 1 has no such entry, so all its options count as set.
 */
public record StoredOptions(Map<String, String> values, Set<String> defaults) {
  private static final String DEFAULTS = "defaults";

  public static StoredOptions of(Map<String, String> stored) {
    Map<String, String> values = new TreeMap<>(stored);
    String listed = values.remove(DEFAULTS);
    return new StoredOptions(
        values, listed == null ? Set.of() : Set.copyOf(Splitter.on(',').splitToList(listed)));
  }

  public Map<String, String> asMap() {
    Map<String, String> stored = new TreeMap<>(values);
    Set<String> listed = new TreeSet<>(Sets.intersection(defaults, values.keySet()));
    if (!listed.isEmpty()) {
      stored.put(DEFAULTS, String.join(",", listed));
    }
    return stored;
  }

  /**
   * Returns whether a strategy is the first release's default, and none was chosen here. A program
   * written for that release may name it and mean no change.
   */
  public boolean allowsOldDefault(String strategy) {
    return strategy.equals(LeveledProvider.NAME) && defaults.contains(OptionKeys.STRATEGY.key());
  }

  public Map<String, String> chosen() {
    return new TreeMap<>(Maps.filterKeys(values, key -> !defaults.contains(key)));
  }
}
