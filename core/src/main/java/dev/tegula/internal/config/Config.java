package dev.tegula.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tegula.StoreException;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.DirectLimit;
import dev.tegula.internal.util.OptionParsers;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StrategyProvider;
import dev.tegula.spi.TableFormat;
import dev.tegula.spi.Zones;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The options in effect. Each value is the first of: the one that the caller passed
 * (<em>given</em>), the one persisted in the manifest (<em>kept</em>), the strategy's default, and
 * the option's default.
 */
public final class Config implements Settings {
  private final SortedMap<String, String> values;
  private final StrategyProvider strategy;

  /** The keys that the caller gave or the store kept. */
  private final Set<String> present;

  /** Of those, the ones that some caller gave, at this open or an earlier one. */
  private final Set<String> chosen;

  private Config(
      SortedMap<String, String> values,
      StrategyProvider strategy,
      Set<String> present,
      Set<String> chosen) {
    this.present = present;
    this.chosen = chosen;
    this.values = Collections.unmodifiableSortedMap(values);
    this.strategy = strategy;
  }

  /** Combines canonical options with those kept by the store at a location, if it exists. */
  public static Config resolve(
      Map<String, String> given, Map<String, String> stored, String location) {
    return resolveFor("The store in " + location, given, stored);
  }

  /** Does the same for a store or keyspace, which messages call {@code subject}. */
  static Config resolveFor(String subject, Map<String, String> given, Map<String, String> stored) {
    StoredOptions before = StoredOptions.of(stored);
    Map<String, String> kept = stillApplying(given, before, subject);
    String name =
        given.getOrDefault(
            OptionKeys.STRATEGY.key(),
            kept.getOrDefault(OptionKeys.STRATEGY.key(), OptionKeys.STRATEGY.defaultValue()));
    StrategyProvider strategy = requireNonNull(Providers.STRATEGIES.get(name));
    SortedMap<String, String> values = new TreeMap<>();
    Stream.of(OptionKeys.KEPT, OptionKeys.PER_OPEN, strategy.settings())
        .flatMap(List::stream)
        .forEach(setting -> values.put(setting.key(), setting.defaultValue().toString()));
    strategy.defaults().forEach((key, value) -> values.put(key, OptionKeys.canonical(key, value)));
    if (!stored.isEmpty() && !kept.containsKey(OptionKeys.STRATEGY.key())) {
      warnOfWhatStays(strategy, Maps.filterKeys(kept, key -> !given.containsKey(key)), subject);
    }
    values.putAll(kept);
    values.putAll(given);
    if (!given.containsKey(OptionKeys.MEMTABLE_SIZE.key())) {
      int count = Integer.parseInt(requireNonNull(values.get(OptionKeys.MEMTABLE_COUNT.key())));
      values.computeIfPresent(
          OptionKeys.MEMTABLE_SIZE.key(),
          (key, size) -> Long.toString(DirectLimit.fit(Long.parseLong(size), count)));
    }
    Set<String> chosen = new TreeSet<>(given.keySet());
    if (kept.containsKey(OptionKeys.STRATEGY.key())) {
      // Naming the store's own strategy does not count as choosing it, since a program may just be
      // passing options() back.
      chosen.remove(OptionKeys.STRATEGY.key());
    }
    chosen.addAll(Sets.difference(kept.keySet(), before.defaults()));
    return new Config(
        values, strategy, Sets.union(given.keySet(), kept.keySet()).immutableCopy(), chosen);
  }

  /**
   * Returns these options, with each default that a keyspace has inherited from the store still
   * marked as a default.
   */
  Config inheriting(Config store, Set<String> inherited) {
    Set<String> defaults = Sets.difference(inherited, store.chosen);
    return new Config(values, strategy, present, Sets.difference(chosen, defaults).immutableCopy());
  }

  /** Returns these options as they apply to a locked storage of the named kind. */
  public Config on(String kind, Storage storage) {
    SortedMap<String, String> fitted = new TreeMap<>(values);
    if (!present.contains(OptionKeys.STORAGE.key())) {
      fitted.put(OptionKeys.STORAGE.key(), kind);
    }
    Providers.storage(kind)
        .settings()
        .forEach(setting -> fitted.put(setting.key(), get(setting).toString()));
    checkArgument(
        !strategy.needsZones() || storage.zones().isPresent(),
        "The strategy %s needs zones, and %s has none. Name a zoned device, or an empty directory with storage unset, or another strategy.",
        strategy.name(),
        storage.location());
    storage.zones().ifPresent(zones -> fit(fitted, zones, storage.location()));
    return new Config(fitted, strategy, present, chosen);
  }

  private void fit(Map<String, String> fitted, Zones zones, String location) {
    ZoneSizeLimits.ceilings(zones)
        .forEach(
            (key, ceiling) -> {
              long most = present.contains(key) ? ZoneSizeLimits.LEEWAY * ceiling : ceiling;
              if (Long.parseLong(requireNonNull(fitted.get(key))) > most) {
                fitted.put(key, Long.toString(most));
                String message = "%s is lowered to %s, so that compaction fits in %s.";
                Diagnostics.log(
                    present.contains(key) ? WARNING : DEBUG,
                    message.formatted(key, most, location),
                    null);
              }
            });
    fitted.computeIfPresent(
        Shape.TABLE_SIZE.key(),
        (key, size) -> Long.toString(Math.max(Long.parseLong(size), zones.blockBytes())));
    Map.of(Zones.SIZE.key(), zones.zoneBytes(), Zones.COUNT.key(), (long) zones.list().size())
        .forEach(
            (key, actual) -> {
              String asked = fitted.put(key, actual.toString());
              checkArgument(
                  !present.contains(key) || actual.toString().equals(asked),
                  "The zones in %s have %s=%s, which cannot become %s. Leave that option unset.",
                  location,
                  key,
                  actual,
                  asked);
            });
  }

  private static Map<String, String> stillApplying(
      Map<String, String> given, StoredOptions stored, String subject) {
    Map<String, String> kept = new TreeMap<>(stored.values());
    String before = kept.get(OptionKeys.STRATEGY.key());
    String after = given.get(OptionKeys.STRATEGY.key());
    if (before != null && after != null && !before.equals(after)) {
      checkArgument(
          stored.allowsOldDefault(after)
              || Boolean.parseBoolean(given.get(OptionKeys.STRATEGY_CHANGE.key())),
          "%s uses the strategy %s, not %s. Leave strategy unset, or set strategy.change=true.",
          subject,
          before,
          after);
      kept.keySet()
          .removeIf(key -> key.equals(OptionKeys.STRATEGY.key()) || key.startsWith(before + "."));
      kept.keySet().removeAll(Sets.intersection(stored.defaults(), OptionKeys.KEYSPACE_KEYS));
    }
    kept.forEach((key, value) -> requireKnown(key, value, subject));
    return kept;
  }

  /** Warns if stored options override defaults that the new strategy depends on. */
  private static void warnOfWhatStays(
      StrategyProvider strategy, Map<String, String> staying, String subject) {
    Map<String, String> preferred = new TreeMap<>(strategy.defaults());
    preferred.replaceAll(OptionKeys::canonical);
    Set<String> keys = Maps.difference(staying, preferred).entriesDiffering().keySet();
    if (!keys.isEmpty()) {
      String message =
          "%s keeps %s. A new one under %s would have %s. Set those options explicitly to adopt the new defaults.";
      Map<String, String> kept = Maps.filterKeys(staying, keys::contains);
      Map<String, String> overridden = Maps.filterKeys(preferred, keys::contains);
      Diagnostics.log(WARNING, message.formatted(subject, kept, strategy.name(), overridden), null);
    }
  }

  /** Refuses a store whose options need a module or release that is not present. */
  private static void requireKnown(String key, String value, String subject) {
    try {
      OptionKeys.canonical(key, value);
    } catch (IllegalArgumentException e) {
      throw new StoreException(
          "%s needs %s=%s, which requires another module or a later release. %s"
              .formatted(subject, key, value, e.getMessage()),
          e);
    }
  }

  @Override
  public <T> T get(Setting<T> setting) {
    String value = values.get(setting.key());
    return value == null ? setting.defaultValue() : setting.parse(value);
  }

  /** Returns the constant of an enum that a choice names. */
  public <E extends Enum<E>> E get(Setting<String> choice, Class<E> type) {
    return Enum.valueOf(type, get(choice).toUpperCase(Locale.ROOT));
  }

  public SortedMap<String, String> asMap() {
    return values;
  }

  /** Returns the options that the store should keep. */
  public StoredOptions kept() {
    return keptOf(OptionKeys.KEPT);
  }

  /** Returns the options that a keyspace should keep. */
  public StoredOptions keptByKeyspace() {
    return keptOf(OptionKeys.OF_KEYSPACE);
  }

  /** Returns whether an option has the value that it would have if no one had set it. */
  boolean isDefault(Setting<?> setting) {
    String usual =
        strategy.defaults().getOrDefault(setting.key(), setting.defaultValue().toString());
    return get(setting).equals(setting.parse(usual));
  }

  private StoredOptions keptOf(List<Setting<?>> settings) {
    Map<String, String> kept =
        Stream.concat(settings.stream(), strategy.settings().stream())
            .collect(Collectors.toMap(Setting::key, setting -> get(setting).toString()));
    return new StoredOptions(kept, Sets.difference(kept.keySet(), chosen).immutableCopy());
  }

  public ValueThresholds thresholds() {
    return ValueThresholds.of(get(OptionKeys.VALUES_THRESHOLD));
  }

  /** Returns how long a write may stall, or zero for ever. */
  public Duration writeTimeout() {
    String timeout = get(OptionKeys.WRITE_TIMEOUT);
    return Duration.ofMillis(timeout.equals(OptionKeys.OFF) ? 0 : OptionParsers.millis(timeout));
  }

  public boolean hashesKeys() {
    return strategy.hashesKeys();
  }

  public boolean needsGarbageEstimates() {
    return strategy.needsGarbageEstimates();
  }

  public TableFormat format() {
    return hashesKeys() ? strategy.format(this) : TableFormat.SORTED;
  }

  /** Throws whatever the strategy's constructor would, before these options are stored. */
  public void requireUsableStrategy() {
    requireNonNull(newStrategy());
  }

  public CompactionStrategy newStrategy() {
    return strategy.create(this);
  }
}
