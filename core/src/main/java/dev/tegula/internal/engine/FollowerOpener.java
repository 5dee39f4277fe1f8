package dev.tegula.internal.engine;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.follow.FollowedFiles;
import dev.tegula.internal.io.CannotFollowException;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.directory.DirectoryProvider;
import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.io.directory.FileHolders;
import dev.tegula.internal.keyspace.MergerChange;
import dev.tegula.internal.keyspace.StrategyChange;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Finds the files of a store that another process may be writing, and takes no lock. */
public final class FollowerOpener {
  private FollowerOpener() {}

  /** Follows the store in a directory, given options in their canonical form. */
  static StoreLocation at(Path path, Map<String, String> given) {
    if (!(Providers.storageFor(path, given) instanceof DirectoryProvider)) {
      throw new CannotFollowException(
          "The store in %s is on zones, where it cannot be read beside a writer. %s"
              .formatted(
                  path,
                  FileHolders.of(path)
                      .map(
                          holder ->
                              "It is open in "
                                  + holder
                                  + ", which can take a checkpoint or a backup of it.")
                      .orElse("Open it with read.only=true while no other process has it.")));
    }
    return claim(DirectoryStorage.toFollow(path), given);
  }

  /** Takes ownership of storage whose open files survive their deletion. */
  public static StoreLocation claim(Storage storage, Map<String, String> given) {
    Map<String, String> reading = new TreeMap<>(given);
    reading.put(StorageProvider.READ_ONLY.key(), "true");
    Function<ManifestState, Config> configs =
        state -> {
          Config config =
              Config.resolve(
                      reading, WalDirectory.resolved(state.options(), storage), storage.location())
                  .on(DirectoryProvider.NAME, storage);
          config.get(Shape.COMPRESSION, Compression.class).requireUsable();
          StrategyChange.check(
              "The store in " + storage.location(),
              state.defaultTree(),
              config.get(OptionKeys.STRATEGY),
              config,
              storage);
          MergerChange.requireSame(state.options(), config);
          return config;
        };
    List<Runnable> closers = new ArrayList<>(List.of(storage::close));
    try {
      ManifestState first = readManifest(storage);
      Storage logs = logsOf(storage, configs.apply(first).get(OptionKeys.LOG_DIRECTORY), first);
      FollowedFiles files = new FollowedFiles(storage, logs, first);
      closers = List.of(files::close, files.logs::close, files.storage::close);
      ManifestState state = files.captureState();
      return new StoreLocation(
          files.storage,
          files.logs,
          configs.apply(state),
          state,
          false,
          new StoreLocation.Followed(files, configs));
    } catch (RuntimeException | Error e) {
      closers.forEach(closer -> Cleanup.after(e, closer));
      throw e;
    }
  }

  private static ManifestState readManifest(Storage storage) {
    // This lists twice, since a listing can miss a file that is being renamed over.
    boolean exists = storage.list().contains(FileNames.MANIFEST) || StoreOpener.holdsStore(storage);
    ManifestState state = exists ? Manifest.read(storage) : null;
    if (state == null || state.options().isEmpty()) {
      throw StoreOpener.noStore(storage);
    }
    StoreOpener.requireFitFor(StoreLocation.Purpose.USE, state, storage);
    return state;
  }

  private static Storage logsOf(Storage storage, String directory, ManifestState state) {
    if (directory.isEmpty()) {
      StoreOpener.requireNoLogDirectory(state, storage);
      return storage;
    }
    Storage logs = DirectoryStorage.toFollow(Path.of(directory));
    new WalDirectory(storage, logs, state.storeId()).requireOwn();
    return logs;
  }
}
