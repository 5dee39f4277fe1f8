package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.Printable;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.io.directory.DirectoryProvider;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.KeyspaceDefinition;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The {@code --keyspace} flag. It opens a store and the keyspace, giving each the options that
 * belong to it. The default keyspace has the store's options, so those are not divided.
 */
final class KeyspaceOption {
  @Option(
      names = "--keyspace",
      paramLabel = "NAME",
      description = "Work only on this keyspace. Use '' for the default keyspace.")
  private @Nullable String name;

  /** Returns a keyspace's name for a terminal. The quotes show spaces at its ends. */
  static String show(String name) {
    return name.isEmpty() ? "(default)" : "'" + Printable.of(name.getBytes(UTF_8)) + "'";
  }

  /**
   * Returns the checked name, which is empty for the default keyspace, or null if none is given.
   */
  @Nullable String name() {
    if (name == null || name.isEmpty()) {
      return name;
    }
    // The JVM substitutes U+FFFD for argument bytes that the locale cannot decode.
    checkArgument(
        name.indexOf('\uFFFD') < 0, "--keyspace is not text in this locale. Set LC_ALL=C.UTF-8.");
    return KeyspaceDefinition.checkName(name);
  }

  private boolean isNamed() {
    String checked = name();
    return checked != null && !checked.isEmpty();
  }

  /** Returns the options that go to the named keyspace, which are none if there is none. */
  Map<String, String> ownOptions(Options options) {
    return isNamed()
        ? Maps.filterKeys(options.asMap(), OptionKeys.KEYSPACE_KEYS::contains)
        : Map.of();
  }

  private Options storeOptions(Options options) {
    return Options.from(Maps.difference(options.asMap(), ownOptions(options)).entriesOnlyOnLeft());
  }

  /** Opens a store and keyspace that exist, and changes none of their files. */
  Selection openToRead(Path path, Options options) {
    return select(StoreCommand.openToRead(path, storeOptions(options)), options);
  }

  /**
   * Opens a store and keyspace that exist, for writing. It opens them read-only first, since a
   * writable store would create a mistyped keyspace, and merely opening one changes its files.
   */
  Selection openToChange(Path path, Options options) {
    select(StoreCommand.openReadOnly(path, storeOptions(options)), options).close();
    return openOrCreate(path, options);
  }

  Selection openOrCreate(Path path, Options options) {
    return select(openOrCreateStore(path, options), options);
  }

  /**
   * Opens or creates the store without opening the keyspace. It first rejects options that would
   * create the store and then fail to create the keyspace.
   */
  Store openOrCreateStore(Path path, Options options) {
    Map<String, String> own = ownOptions(options);
    Options ofStore = storeOptions(options);
    checkArgument(
        !Providers.needsZones(own)
            || !(Providers.storageFor(path, ofStore.asMap()) instanceof DirectoryProvider),
        "The strategy %s needs zones, and %s has none. Name another strategy, or give a new store -o storage=emulated-zones.",
        own.get(OptionKeys.STRATEGY.key()),
        path);
    return Store.open(path, ofStore);
  }

  private Selection select(Store store, Options options) {
    if (name == null) {
      return new Selection(store, store);
    }
    try {
      return new Selection(
          store,
          name.isEmpty()
              ? store.defaultKeyspace()
              : store.keyspace(name, Options.from(ownOptions(options))));
    } catch (RuntimeException e) {
      Cleanup.after(e, store::close);
      throw e;
    }
  }
}
