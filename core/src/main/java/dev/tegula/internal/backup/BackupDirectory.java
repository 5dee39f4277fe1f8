package dev.tegula.internal.backup;

import static com.google.common.base.Preconditions.checkArgument;
import static java.lang.System.Logger.Level.WARNING;

import com.google.common.base.Strings;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.io.Chunks;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.tools.CopyTarget;
import dev.tegula.internal.tools.LiveFiles;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.StoreFile;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A directory of backups, which share their {@link Part}s. It holds no state of its own.
 *
 * <ol>
 *   <li>A backup exists once its manifest has its name. All its parts have been synced by then.
 *   <li>A part is deleted only when no manifest that a crash could bring back names it.
 *   <li>While a backup is being taken, a file with its id keeps a prune from deleting its new
 *       parts.
 * </ol>
 */
public record BackupDirectory(Storage storage) {
  private static final String DONE = "backup";
  private static final String PENDING = "pending";
  private static final Pattern NAME =
      Pattern.compile("(\\d{8,18})\\.(" + DONE + "|" + PENDING + ")");

  private static String name(long id, String state) {
    return Strings.padStart(Long.toString(id), 8, '0') + "." + state;
  }

  private static NavigableSet<Long> idsIn(List<String> names, String state) {
    return names.stream()
        .map(NAME::matcher)
        .filter(name -> name.matches() && name.group(2).equals(state))
        .map(name -> Long.parseLong(name.group(1)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Returns the ids of the backups, with those whose manifests are damaged. */
  public NavigableSet<Long> ids() {
    return idsIn(storage.list(), DONE);
  }

  /** Returns a backup, or throws {@link IllegalArgumentException} if there is none. */
  public BackupManifest get(long id) {
    NavigableSet<Long> ids = ids();
    checkArgument(
        ids.contains(id),
        "%s has no backup %s. %s",
        storage.location(),
        id,
        ids.isEmpty() ? "It holds no backups." : "Its newest is " + ids.last() + ".");
    return read(id);
  }

  private BackupManifest read(long id) {
    return BackupManifest.read(storage, name(id, DONE), id);
  }

  /**
   * Visits the backups, oldest first. One whose manifest is damaged is left out, with a warning.
   */
  public void forEach(Consumer<BackupManifest> visitor) {
    for (long id : ids()) {
      try {
        visitor.accept(read(id));
      } catch (CorruptionException e) {
        Diagnostics.log(WARNING, String.valueOf(e.getMessage()), null);
      }
    }
  }

  public BackupManifest take(Engine engine, Transfer transfer) {
    List<String> names = storage.list();
    if (names.contains(FileNames.MANIFEST)) {
      throw new StoreException(
          storage.location() + " holds a store. Name another directory for backups.");
    }
    NavigableSet<Long> abandoned = idsIn(names, PENDING);
    long id = Sets.union(idsIn(names, DONE), abandoned).stream().reduce(0L, Math::max) + 1;
    try (LiveFiles live = LiveFiles.of(engine)) {
      storage.lock();
      try {
        storage.create(name(id, PENDING), new Placement.Manifest()).close();
        abandoned.forEach(earlier -> storage.delete(name(earlier, PENDING)));
        return write(id, engine.clock().instant().truncatedTo(ChronoUnit.MILLIS), live, transfer);
      } catch (RuntimeException | Error e) {
        Cleanup.after(e, () -> storage.delete(name(id, PENDING)));
        throw e;
      }
    }
  }

  private BackupManifest write(long id, Instant time, LiveFiles live, Transfer transfer) {
    PartCopier copier = new PartCopier(storage, live, transfer);
    forEach(copier::learnFrom);
    SortedMap<String, List<Part>> files = copier.copyAll();
    BackupManifest backup =
        new BackupManifest(
            id,
            time,
            live.position(),
            copier.copiedBytes(),
            live.storageOfCopy(),
            live.stateOfCopy(),
            files);
    if (!Set.copyOf(storage.list()).containsAll(backup.parts().map(Part::name).toList())) {
      throw new StoreException(
          "Files were deleted from "
              + storage.location()
              + " during the backup, perhaps by a prune. Take it again.");
    }
    backup.write(storage, name(id, PENDING));
    storage.syncNames();
    storage.rename(name(id, PENDING), name(id, DONE));
    storage.syncNames();
    return backup;
  }

  /**
   * Reads each part of some backups once, and throws {@link CorruptionException} for the first
   * damage found.
   */
  public void verify(Collection<Long> ids, Transfer transfer) {
    Map<Part, Long> newestUser = new LinkedHashMap<>();
    ids.forEach(id -> get(id).parts().forEach(part -> newestUser.put(part, id)));
    transfer.begin(newestUser.keySet().stream().mapToLong(Part::length).sum());
    newestUser.forEach((part, id) -> read(id, part, transfer, (bytes, length) -> {}));
  }

  private void read(long id, Part part, Transfer transfer, Chunks.Sink sink) {
    try {
      part.read(storage, transfer, sink);
    } catch (CorruptionException e) {
      throw new CorruptionException("Backup " + id + " is damaged. " + e.getMessage(), e);
    }
  }

  /**
   * Restores a backup to the target that {@code targets} opens for the backup's storage options,
   * and closes that target.
   */
  public void restore(
      long id, Function<Map<String, String>, CopyTarget> targets, Transfer transfer) {
    BackupManifest backup = get(id);
    Map<String, Placement> placements =
        StoreFile.of(backup.state()).stream()
            .collect(Collectors.toMap(StoreFile::name, StoreFile::placement));
    transfer.begin(backup.bytes());
    try (CopyTarget target = targets.apply(backup.storage())) {
      target.fill(
          backup.state(),
          () ->
              backup
                  .files()
                  .forEach(
                      (name, parts) ->
                          target.write(
                              name,
                              placements.getOrDefault(name, new Placement.Values()),
                              sink -> parts.forEach(part -> read(id, part, transfer, sink)))));
    }
  }

  /**
   * Deletes all but the newest backups of each store, and the parts that only those had. Returns
   * how many backups were deleted.
   */
  public int prune(int keep) {
    List<String> names = storage.list();
    Multiset<Long> stores = HashMultiset.create();
    Set<String> kept = new HashSet<>();
    Set<String> released = new TreeSet<>();
    List<Long> expired = new ArrayList<>();
    for (long id : idsIn(names, DONE).descendingSet()) {
      BackupManifest backup = read(id);
      boolean keeps = stores.add(backup.state().storeId(), 1) < keep;
      backup.parts().map(Part::name).forEach(keeps ? kept::add : released::add);
      if (!keeps) {
        expired.add(0, id);
      }
    }
    if (idsIn(names, PENDING).isEmpty()) {
      names.stream().filter(Part::isName).forEach(released::add);
    }
    released.removeAll(kept);
    if (!expired.isEmpty() || !released.isEmpty()) {
      storage.lock();
      expired.forEach(id -> storage.delete(name(id, DONE)));
      storage.syncNames();
      released.forEach(storage::delete);
    }
    return expired.size();
  }
}
