package dev.tegula.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.tegula.internal.io.directory.DirectoryProvider;
import dev.tegula.internal.strategy.AdaptiveProvider;
import dev.tegula.internal.strategy.LeveledProvider;
import dev.tegula.internal.util.OptionParsers;
import dev.tegula.spi.Setting;
import dev.tegula.spi.StorageProvider;
import dev.tegula.spi.StrategyProvider;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.function.Function;

/** The strategies and kinds of storage that are built in or on the class path, by name. */
public final class Providers {
  static final Map<String, StrategyProvider> STRATEGIES =
      load(
          StrategyProvider.class,
          List.of(new AdaptiveProvider(), new LeveledProvider()),
          StrategyProvider::name);

  static final Map<String, StorageProvider> STORAGES =
      load(StorageProvider.class, List.of(new DirectoryProvider()), StorageProvider::name);

  private Providers() {}

  /** The built-in ones come first, and need no service file, which shading might lose. */
  private static <T> Map<String, T> load(Class<T> type, List<T> builtIn, Function<T, String> name) {
    Map<String, T> providers = new LinkedHashMap<>();
    builtIn.forEach(provider -> providers.put(name.apply(provider), provider));
    for (T provider : ServiceLoader.load(type, type.getClassLoader())) {
      providers.putIfAbsent(name.apply(provider), provider);
    }
    return Collections.unmodifiableMap(providers);
  }

  /** Returns the storage that the options name, or else the most specific that knows the path. */
  public static StorageProvider storageFor(Path path, Map<String, String> given) {
    String name = given.get(OptionKeys.STORAGE.key());
    if (name == null) {
      name = OptionKeys.STORAGE.defaultValue();
      for (StorageProvider provider : STORAGES.values()) {
        name = provider.recognizes(path) ? provider.name() : name;
      }
    }
    return storage(name);
  }

  /** Returns whether the options name a strategy that needs zones. */
  public static boolean needsZones(Map<String, String> options) {
    StrategyProvider strategy = STRATEGIES.get(options.get(OptionKeys.STRATEGY.key()));
    return strategy != null && strategy.needsZones();
  }

  static StorageProvider storage(String name) {
    return requireNonNull(STORAGES.get(name));
  }

  /**
   * Returns an option that chooses among the providers present, the first being the default. For a
   * known provider that is absent, its error names the artifact to add.
   */
  static Setting<String> choice(String key, Collection<String> present) {
    return Setting.of(
        key,
        present.iterator().next(),
        text -> {
          String name = text.toLowerCase(Locale.ROOT);
          String artifact =
              present.contains(name) ? null : artifacts().getProperty(key + "." + name);
          checkArgument(artifact == null, "Add %s to the class path or module path.", artifact);
          return OptionParsers.choice(text, present);
        });
  }

  private static Properties artifacts() {
    Properties artifacts = new Properties();
    try (InputStream list = Providers.class.getResourceAsStream("modules.properties")) {
      if (list != null) {
        artifacts.load(list);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return artifacts;
  }
}
