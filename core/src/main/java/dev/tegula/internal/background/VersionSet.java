package dev.tegula.internal.background;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.TreeReader;
import dev.tegula.internal.version.Version;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns the store's tables, value files and manifest, and commits changes to them.
 *
 * <p>The lock orders commits, and is held during their I/O. A commit goes: files synced by their
 * writer, names synced, edit synced, view replaced. A file is deleted only when no manifest that a
 * crash could bring back names it, and no reader has it.
 */
public final class VersionSet implements AutoCloseable {
  private final ReentrantLock lock = new ReentrantLock();
  private final Storage storage;
  public final TableFiles tableFiles;
  public final BlobFiles blobFiles;
  private final Manifest manifest;
  private final ReadStates readStates;
  private final FatalError fatalError;
  private final Map<Long, Table> tables = new HashMap<>();
  private final AtomicLong nextRun;
  private BlobFileSet values;

  /** Deletions that must wait until the manifest on storage is known to match the contents. */
  private final List<Runnable> deferred = new ArrayList<>();

  private volatile boolean inDoubt = true;
  private volatile ManifestState contents;

  /**
   * Takes over a store's contents, and writes nothing.
   *
   * @throws CorruptionException if a file is missing
   */
  public VersionSet(
      Storage storage,
      TableFiles tableFiles,
      BlobFiles blobFiles,
      Manifest manifest,
      ReadStates readStates,
      FatalError fatalError,
      ManifestState contents) {
    this.storage = storage;
    this.tableFiles = tableFiles;
    this.blobFiles = blobFiles;
    this.manifest = manifest;
    this.readStates = readStates;
    this.fatalError = fatalError;
    this.contents = contents;
    Set<String> unclaimed = new TreeSet<>(storage.list());
    List<Long> files = contents.runs().stream().map(placed -> placed.run().file()).toList();

    files.stream().distinct().forEach(file -> claim(FileNames.table(file), unclaimed));
    contents.values().forEach(run -> claim(run.fileName(), unclaimed));
    NavigableSet<Long> orphanTables = FileNames.tablesIn(unclaimed);
    NavigableSet<Long> orphanValues = FileNames.valuesIn(unclaimed);
    NavigableSet<Long> orphanClusters = FileNames.clustersIn(unclaimed);
    contents.runs().forEach(placed -> orphanClusters.remove(placed.run().summary()));
    orphanClusters.forEach(id -> deferred.add(() -> tableFiles.summaries.release(id)));
    orphanTables.forEach(id -> deferred.add(() -> tableFiles.release(id)));
    orphanValues.forEach(id -> deferred.add(() -> blobFiles.deleteIndexed(id)));
    nextRun =
        new AtomicLong(
            Stream.of(orphanTables, orphanClusters, orphanValues)
                .flatMap(Set::stream)
                .map(id -> id + 1)
                .reduce(contents.nextRun(), Math::max));
    contents
        .runs()
        .forEach(placed -> tables.put(placed.run().id(), tableFiles.claim(placed.run())));
    values =
        BlobFileSet.EMPTY.with(List.of(), contents.values().stream().map(blobFiles::file).toList());
    install(null, List.of());
    relabel(contents.runs());
  }

  private void relabel(List<VersionEdit.Placed> runs) {
    storage
        .zones()
        .ifPresent(
            zones ->
                runs.forEach(
                    placed -> zones.relabel(FileNames.table(placed.run().file()), placed.level())));
  }

  private void claim(String name, Set<String> unclaimed) {
    if (!unclaimed.remove(name)) {
      throw new CorruptionException(
          FileLocation.of(storage, name) + " is missing. Restore the store from a backup.");
    }
  }

  public ManifestState contents() {
    return contents;
  }

  /** Returns the id that the next new run will have. */
  long nextRun() {
    return nextRun.get();
  }

  /** Starts the work of a job. */
  PendingEdit begin() {
    settle();
    return new PendingEdit(tableFiles, blobFiles, nextRun);
  }

  /** Makes the manifest on storage certain, if it is not, and deletes the files it leaves out. */
  public void settle() {
    if (inDoubt) {
      lock.lock();
      try {
        if (inDoubt) {
          manifest.rewrite(contents);
          List<Runnable> deletions = List.copyOf(deferred);
          deferred.clear();
          try {
            Cleanup.runAll(deletions);
          } finally {
            inDoubt = false; // Only now, or a new job could append where one is being taken back.
          }
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** Returns the tables of runs that the caller has claimed. */
  List<Table> tables(List<Run> runs) {
    lock.lock();
    try {
      return runs.stream().map(this::table).toList();
    } finally {
      lock.unlock();
    }
  }

  private Table table(Run run) {
    return requireNonNull(tables.get(run.id()));
  }

  void commit(PendingEdit change) {
    if (change.addsFiles()) {
      storage.syncNames();
    }
    lock.lock();
    try {
      fatalError.check();
      settle();
      write(change);
      show(change);
    } finally {
      lock.unlock();
    }
  }

  private void write(PendingEdit change) {
    VersionEdit edit = change.edit();
    ManifestState after = contents.apply(edit);
    change.disown();
    try {
      manifest.commit(edit, after);
    } catch (RuntimeException | Error e) {
      inDoubt = true;
      deferred.addAll(change.abandon());
      throw e;
    }
    contents = after;
  }

  /** Brings the files and the view up to the contents. A job cannot be tried again from here. */
  private void show(PendingEdit change) {
    try {
      List<ReadStates.Garbage> garbage = new ArrayList<>();
      for (Run run : change.removedRuns) {
        Table table = requireNonNull(tables.remove(run.id()));
        garbage.add(
            new ReadStates.Garbage(
                readState -> readState.version().levels().contains(run),
                () -> tableFiles.discard(table)));
      }
      for (BlobFile file : change.removedBlobs) {
        garbage.add(
            new ReadStates.Garbage(
                readState -> readState.version().values().contains(file), () -> free(file)));
      }
      change.tables.forEach(product -> tables.put(product.table().run().id(), product.table()));
      values = values.with(change.removedBlobs, change.values);
      relabel(change.edit().added());
      install(change.flushed, garbage);
    } catch (RuntimeException | Error e) {
      fatalError.set(e);
      throw e;
    }
  }

  private void install(@Nullable MemtableHandle flushed, List<ReadStates.Garbage> garbage) {
    TreeReader levels = readStates.version().levels().advance(contents.tree(), this::table);
    readStates.install(new Version(levels, values, contents), flushed, garbage);
  }

  private void free(BlobFile file) {
    file.close();
    blobFiles.delete(file.run());
  }

  /** Reads the manifest back. */
  public void checkManifest() {
    lock.lock();
    try {
      Manifest.read(storage);
    } finally {
      lock.unlock();
    }
  }

  /** Durably removes an option from those that the store keeps. */
  public void dropOption(String key) {
    lock.lock();
    try {
      Map<String, String> options = new TreeMap<>(contents.options());
      options.remove(key);
      contents = contents.withOptions(options);
      inDoubt = true;
      settle();
    } finally {
      lock.unlock();
    }
  }

  /** Leaves the manifest as a single record. No job may be running. */
  public void condense() {
    if (!manifest.isCompact()) {
      inDoubt = true;
    }
    settle();
  }

  /** Closes the files, which no reader or job may have. */
  @Override
  public void close() {
    List<Runnable> steps = new ArrayList<>();
    tables.values().forEach(table -> steps.add(table::close));
    values.files().forEach(file -> steps.add(file::close));
    steps.add(tableFiles.summaries::close);
    steps.add(manifest::close);
    Cleanup.runAll(steps);
  }
}
