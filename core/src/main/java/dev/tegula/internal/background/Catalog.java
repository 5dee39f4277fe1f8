package dev.tegula.internal.background;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.manifest.Contents;
import dev.tegula.internal.manifest.Edit;
import dev.tegula.internal.manifest.Manifest;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.tree.Layers;
import dev.tegula.internal.values.ValueFile;
import dev.tegula.internal.values.ValueFiles;
import dev.tegula.internal.values.ValueSet;
import dev.tegula.internal.view.Stored;
import dev.tegula.internal.view.Unflushed;
import dev.tegula.internal.view.Views;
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
public final class Catalog implements AutoCloseable {
  private final ReentrantLock lock = new ReentrantLock();
  private final Storage storage;
  public final TableFiles tableFiles;
  public final ValueFiles valueFiles;
  private final Manifest manifest;
  private final Views views;
  private final Fuse fuse;
  private final Map<Long, Table> tables = new HashMap<>();
  private final AtomicLong nextRun;
  private ValueSet values;

  /** Deletions that must wait until the manifest on storage is known to match the contents. */
  private final List<Runnable> deferred = new ArrayList<>();

  private volatile boolean inDoubt = true;
  private volatile Contents contents;

  /**
   * Takes over a store's contents, and writes nothing.
   *
   * @throws CorruptionException if a file is missing
   */
  public Catalog(
      Storage storage,
      TableFiles tableFiles,
      ValueFiles valueFiles,
      Manifest manifest,
      Views views,
      Fuse fuse,
      Contents contents) {
    this.storage = storage;
    this.tableFiles = tableFiles;
    this.valueFiles = valueFiles;
    this.manifest = manifest;
    this.views = views;
    this.fuse = fuse;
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
    orphanValues.forEach(id -> deferred.add(() -> valueFiles.deletePacked(id)));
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
        ValueSet.EMPTY.with(List.of(), contents.values().stream().map(valueFiles::file).toList());
    install(null, List.of());
    relabel(contents.runs());
  }

  private void relabel(List<Edit.Placed> runs) {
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
          Origin.of(storage, name) + " is missing. Restore the store from a backup.");
    }
  }

  public Contents contents() {
    return contents;
  }

  /** Returns the id that the next new run will have. */
  long nextRun() {
    return nextRun.get();
  }

  /** Starts the work of a job. */
  Change begin() {
    settle();
    return new Change(tableFiles, valueFiles, nextRun);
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

  void commit(Change change) {
    if (change.addsFiles()) {
      storage.syncNames();
    }
    lock.lock();
    try {
      fuse.check();
      settle();
      write(change);
      show(change);
    } finally {
      lock.unlock();
    }
  }

  private void write(Change change) {
    Edit edit = change.edit();
    Contents after = contents.apply(edit);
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
  private void show(Change change) {
    try {
      List<Views.Garbage> garbage = new ArrayList<>();
      for (Run run : change.goneRuns) {
        Table table = requireNonNull(tables.remove(run.id()));
        garbage.add(
            new Views.Garbage(
                view -> view.stored().layers().contains(run), () -> tableFiles.discard(table)));
      }
      for (ValueFile file : change.goneValues) {
        garbage.add(
            new Views.Garbage(view -> view.stored().values().contains(file), () -> free(file)));
      }
      change.tables.forEach(product -> tables.put(product.table().run().id(), product.table()));
      values = values.with(change.goneValues, change.values);
      relabel(change.edit().added());
      install(change.flushed, garbage);
    } catch (RuntimeException | Error e) {
      fuse.blow(e);
      throw e;
    }
  }

  private void install(@Nullable Unflushed flushed, List<Views.Garbage> garbage) {
    Layers layers = views.stored().layers().advance(contents.tree(), this::table);
    views.install(new Stored(layers, values, contents), flushed, garbage);
  }

  private void free(ValueFile file) {
    file.close();
    valueFiles.delete(file.run());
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
