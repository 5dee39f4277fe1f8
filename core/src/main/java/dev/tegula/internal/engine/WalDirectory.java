package dev.tegula.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.StoreException;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Ties a WAL directory to one store, through an owner file that is named after the store's id and
 * holds its location. Recovery deletes what it replays, so sharing a directory would lose data.
 */
record WalDirectory(Storage store, Storage logs, long storeId) {
  private static final int MAX_LOCATION = 64 << 10;
  private static final String HERE = "./";
  private static final String SEPARATOR = FileSystems.getDefault().getSeparator();

  /** Returns options to store. A WAL directory inside the store gets a relative path. */
  static Map<String, String> relative(Map<String, String> options, Storage store) {
    return replace(options, store.location() + SEPARATOR, HERE);
  }

  /** Returns stored options with an absolute path for the WAL directory. */
  static Map<String, String> resolved(Map<String, String> options, Storage store) {
    return replace(options, HERE, store.location() + SEPARATOR);
  }

  private static Map<String, String> replace(Map<String, String> options, String from, String to) {
    Map<String, String> replaced = new TreeMap<>(options);
    String path = options.getOrDefault(OptionKeys.LOG_DIRECTORY.key(), "");
    if (path.startsWith(from) && path.indexOf("..", from.length()) < 0) {
      replaced.put(OptionKeys.LOG_DIRECTORY.key(), to + path.substring(from.length()));
    }
    return replaced;
  }

  /** Locks an empty directory for a store that has had none. */
  void adopt() {
    if (store.list().stream().anyMatch(FileNames::isLog)) {
      throw new StoreException(
          "The store in %s still has log files of its own, which hold unflushed writes, retained commits or separated values, so log.directory cannot be set now. Leave it unset, or convert the store into a new one that sets it."
              .formatted(store.location()));
    }
    requireVacant();
    logs.lock();
    requireVacant();
    writeOwner();
  }

  private void requireVacant() {
    List<String> names = new ArrayList<>(logs.list());
    names.remove(FileNames.owner(storeId));
    requireEmpty(logs, names);
  }

  static void requireEmpty(Storage logs, List<String> names) {
    if (names.stream().anyMatch(FileNames::isOwner)) {
      throw new StoreException(
          logs.location()
              + " holds the log of another store. Name an empty or new directory, or empty this one if that store has been erased.");
    }
    StoreOpener.requireEmpty(logs, names, "this store's log");
  }

  /** Refuses a directory with writes that the manifest knows nothing of, and would delete. */
  private void requireNoLaterLog(ManifestState state) {
    List<String> names = logs.list();
    for (long number :
        FileNames.foundIn(names).logsIn(names).tailSet(state.flushPoint().firstSegment())) {
      if (!names.contains(state.names().log(number))) {
        throw new StoreException(
            "The log in %s was written by another copy of the store in %s. Open that copy, or delete the .log files there, which loses the writes in them."
                .formatted(logs.location(), store.location()));
      }
    }
  }

  private void requirePresent() {
    if (!logs.list().contains(FileNames.owner(storeId))) {
      throw new StoreException(
          "The log of the store in %s is not in %s. Mount or restore it, or set log.directory to where it is now."
              .formatted(store.location(), logs.location()));
    }
  }

  /**
   * For a follower, throws unless this WAL directory belongs to the store. A store that was copied
   * without its WAL still names the original's directory.
   */
  void requireOwn() {
    requirePresent();
    String owner = readOwner();
    if (!DirectoryStorage.isSame(owner, store.location()) && isNamedFrom(owner, other -> {})) {
      throw ofOriginal(owner);
    }
  }

  private StoreException ofOriginal(String owner) {
    return new StoreException(
        "The store in %s is a copy of the one in %s, whose log is in %s. Copy the log directory too, and set log.directory to that copy."
            .formatted(store.location(), owner, logs.location()));
  }

  /** Locks the directory that the store has been using. Either of them may have been moved. */
  void reclaim(ManifestState state, boolean readOnly) {
    requirePresent();
    logs.lock();
    String owner = readOwner();
    boolean moved = !owner.equals(store.location());
    // Locking fails if it is this very store, by another path.
    if (moved && isNamedFrom(owner, Storage::lock)) {
      throw ofOriginal(owner);
    }
    requireNoLaterLog(state);
    if (moved && !readOnly) {
      writeOwner();
    }
  }

  /**
   * Returns whether a copy of this store is at a location, uses this WAL directory, and passes a
   * last check.
   */
  private boolean isNamedFrom(String location, Consumer<Storage> check) {
    try (Storage other = storageAt(location)) {
      if (!other.list().contains(FileNames.MANIFEST)) {
        return false;
      }
      ManifestState twin = Manifest.read(other);
      String twinLog = resolved(twin.options(), other).get(OptionKeys.LOG_DIRECTORY.key());
      if (twin.storeId() != storeId
          || twinLog == null
          || !DirectoryStorage.isSame(twinLog, logs.location())) {
        return false;
      }
      check.accept(other);
      return true;
    } catch (StoreException | IllegalArgumentException e) {
      return false;
    }
  }

  private static Storage storageAt(String location) {
    Path path = Path.of(location);
    return Providers.storageFor(path, Map.of())
        .open(path, Config.resolve(Map.of(), Map.of(), location));
  }

  private String readOwner() {
    try (ReadableFile file = logs.open(FileNames.owner(storeId))) {
      byte[] location = new byte[(int) Math.min(file.size(), MAX_LOCATION)];
      file.read(0, location, 0, location.length);
      return new String(location, UTF_8);
    }
  }

  private void writeOwner() {
    byte[] location = store.location().getBytes(UTF_8);
    try (WritableFile file = logs.create(FileNames.owner(storeId), new Placement.Manifest())) {
      file.append(location, 0, location.length);
      file.flush();
      file.sync();
    }
    logs.syncNames();
  }
}
