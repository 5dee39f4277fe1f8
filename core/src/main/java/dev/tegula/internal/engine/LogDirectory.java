package dev.tegula.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.StoreException;
import dev.tegula.internal.config.Keys;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.manifest.Contents;
import dev.tegula.internal.manifest.Manifest;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Ties a directory for the log to one store, by a file that is named after the store's id and holds
 * the store's location. Recovery deletes what it has replayed, so a mistake here would lose data.
 */
final class LogDirectory {
  private static final int MAX_LOCATION = 64 << 10;

  private final Storage store;
  private final Storage logs;
  private final long storeId;
  private final Function<String, Storage> directories;

  LogDirectory(Storage store, Storage logs, long storeId, Function<String, Storage> directories) {
    this.store = store;
    this.logs = logs;
    this.storeId = storeId;
    this.directories = directories;
  }

  /** Locks an empty directory for a store that has had none. */
  void adopt() {
    if (!FileNames.logsIn(store.list()).isEmpty()) {
      throw new StoreException(
          "The store in "
              + store.location()
              + " has a log to recover, or values in its log, so log.directory cannot be set now.");
    }
    requireVacant();
    logs.lock();
    requireVacant();
    writeOwner();
  }

  private void requireVacant() {
    List<String> names = new ArrayList<>(logs.list());
    names.remove(FileNames.owner(storeId));
    Site.requireEmpty(logs, names, "this store's log");
  }

  /** Locks the directory that the store has been using, which either may have been moved. */
  void reclaim() {
    if (!logs.list().contains(FileNames.owner(storeId))) {
      throw new StoreException(
          "The log of the store in "
              + store.location()
              + " is not in "
              + logs.location()
              + ". Mount or restore it, or set log.directory to where it is now.");
    }
    logs.lock();
    String owner = readOwner();
    if (!owner.equals(store.location())) {
      if (isUsedFrom(owner)) {
        throw new StoreException(
            "The store in "
                + store.location()
                + " is a copy of the one in "
                + owner
                + ", whose log is in "
                + logs.location()
                + ". Copy that too, and set log.directory to the copy.");
      }
      writeOwner();
    }
  }

  /** Returns whether a twin of this store is at a location, and would look for its log here. */
  private boolean isUsedFrom(String location) {
    try (Storage other = directories.apply(location)) {
      Contents twin = Manifest.read(other);
      if (twin.storeId() != storeId
          || !logs.location().equals(twin.options().get(Keys.LOG_DIRECTORY.key()))) {
        return false;
      }
      other.lock(); // Fails if it is this very store, by another path.
      return true;
    } catch (StoreException | IllegalArgumentException e) {
      return false;
    }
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
