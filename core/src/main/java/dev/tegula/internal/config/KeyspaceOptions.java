package dev.tegula.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Storage;
import java.util.Map;
import java.util.TreeMap;

/** Resolves the options of named keyspaces, which inherit from those of the store. */
public record KeyspaceOptions(Config store, Storage storage) {
  /**
   * Combines canonical options with those that a keyspace has kept, which are none if it is new.
   *
   * @throws IllegalArgumentException naming an option that the keyspace cannot have
   */
  public Config resolve(String name, Map<String, String> given, Map<String, String> kept) {
    for (String key : given.keySet()) {
      checkArgument(
          OptionKeys.KEYSPACE_KEYS.contains(key),
          "The option %s belongs to the whole store. Give it to Store.open, and not to the keyspace '%s'.",
          key,
          name);
    }
    Map<String, String> chosen =
        new TreeMap<>(
            Maps.filterKeys(store.asMap(), key -> !OptionKeys.KEYSPACE_KEYS.contains(key)));
    Map<String, String> inherited = kept.isEmpty() ? inherited(given) : Map.of();
    chosen.putAll(inherited);
    chosen.putAll(given);

    Config config =
        Config.resolveFor(subject(name), chosen, kept)
            .inheriting(store, Sets.difference(inherited.keySet(), given.keySet()));
    checkArgument(
        storage.zones().isPresent() || !Providers.needsZones(config.asMap()),
        "%s cannot have the strategy %s, which needs zones, since the store has none. Name another strategy.",
        subject(name),
        config.get(OptionKeys.STRATEGY));
    return config.on(store.get(OptionKeys.STORAGE), storage);
  }

  public String subject(String name) {
    return "The keyspace '" + name + "' in " + storage.location();
  }

  /**
   * Returns the options that a new keyspace inherits. It never inherits the merger. Under a
   * different strategy it inherits only values that differ from the store's defaults.
   */
  private Map<String, String> inherited(Map<String, String> given) {
    String own = store.get(OptionKeys.STRATEGY);
    String strategy = given.getOrDefault(OptionKeys.STRATEGY.key(), own);
    Map<String, String> inherited =
        new TreeMap<>(Maps.filterKeys(store.asMap(), key -> key.startsWith(strategy + ".")));
    for (Setting<?> setting : OptionKeys.OF_KEYSPACE) {
      if (strategy.equals(own) || !store.isDefault(setting)) {
        inherited.put(setting.key(), store.get(setting).toString());
      }
    }
    inherited.remove(OptionKeys.MERGER.key());
    return inherited;
  }
}
