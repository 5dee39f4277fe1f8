package dev.tegula.internal.background;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.internal.compaction.Rewrite;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.manifest.Contents;
import dev.tegula.internal.manifest.Edit;
import dev.tegula.internal.manifest.Manifest;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.view.Views;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Owns the store's tables and its manifest, and commits changes to both.
 *
 * <p>The lock orders commits, and is held during their I/O. A commit goes: tables synced by their
 * writer, names synced, edit synced, view replaced. A file is deleted only when no manifest that a
 * crash could bring back names it, and no reader has it.
 */
public final class Catalog implements AutoCloseable {
  private final ReentrantLock lock = new ReentrantLock();
  private final Storage storage;
  private final TableFiles files;
  private final Manifest manifest;
  private final Views views;
  private final Fuse fuse;
  private final Map<Long, Table> tables = new HashMap<>();
  private final AtomicLong nextRun;

  /** Deletions that must wait until the manifest on storage is known to match the contents. */
  private final List<Runnable> deferred = new ArrayList<>();

  private volatile boolean inDoubt = true;
  private volatile Contents contents;

  /**
   * Takes over a store's contents, and writes nothing.
   *
   * @throws CorruptionException if a table is missing
   */
  public Catalog(
      Storage storage,
      TableFiles files,
      Manifest manifest,
      Views views,
      Fuse fuse,
      Contents contents) {
    this.fuse = fuse;
    this.storage = storage;
    this.files = files;
    this.manifest = manifest;
    this.views = views;
    this.contents = contents;
    NavigableSet<Long> present = FileNames.tablesIn(storage.list());
    this.nextRun =
        new AtomicLong(Math.max(contents.nextRun(), present.isEmpty() ? 0 : present.last() + 1));
    for (Edit.Placed placed : contents.runs()) {
      long id = placed.run().id();
      if (!present.remove(id)) {
        throw new CorruptionException(
            Origin.of(storage, FileNames.table(id))
                + " is missing. Restore the store from a backup.");
      }
      tables.put(id, files.table(placed.run()));
    }
    present.forEach(orphan -> deferred.add(() -> files.delete(orphan)));
    show(List.of(), List.of(), null);
  }

  public Contents contents() {
    return contents;
  }

  /** Returns the id that the next new run will have. */
  long nextRun() {
    return nextRun.get();
  }

  /** Starts the output of a job. */
  Rewrite rewrite(LongConsumer counter, BooleanSupplier cancelled) {
    settle();
    return new Rewrite(files, nextRun::getAndIncrement, counter, cancelled);
  }

  /** Makes the manifest on storage certain, if it is not, and deletes the files it leaves out. */
  public void settle() {
    if (inDoubt) {
      lock.lock();
      try {
        if (inDoubt) {
          manifest.rewrite(contents);
          endDoubt();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private void endDoubt() {
    inDoubt = false;
    List<Runnable> deletions = List.copyOf(deferred);
    deferred.clear();
    Cleanup.runAll(deletions);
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

  void commitFlush(Rewrite output, Memtable flushed, Progress progress) {
    commit(List.of(), output, flushed, progress);
  }

  void commitMerge(List<Run> inputs, Rewrite output) {
    commit(inputs, output, null, null);
  }

  void commitMove(List<Run> runs, int level) {
    lock.lock();
    try {
      write(
          new Edit(
              ids(runs), runs.stream().map(run -> new Edit.Placed(level, run)).toList(), null));
      show(List.of(), List.of(), null);
    } finally {
      lock.unlock();
    }
  }

  private void commit(
      List<Run> inputs, Rewrite output, @Nullable Memtable flushed, @Nullable Progress progress) {
    storage.syncNames();
    lock.lock();
    try {
      settle();
      List<Rewrite.Product> products = output.release();
      List<Edit.Placed> added =
          products.stream().map(each -> new Edit.Placed(each.level(), each.table().run())).toList();
      try {
        write(new Edit(ids(inputs), added, progress));
      } catch (RuntimeException | Error e) {
        products.forEach(product -> product.table().close());
        added.forEach(placed -> deferred.add(() -> files.delete(placed.run().id())));
        throw e;
      }
      show(inputs, products, flushed);
    } finally {
      lock.unlock();
    }
  }

  private void write(Edit edit) {
    fuse.check();
    settle();
    Contents after = contents.apply(edit);
    try {
      manifest.commit(edit, after);
    } catch (RuntimeException | Error e) {
      inDoubt = true;
      throw e;
    }
    contents = after;
  }

  /** Brings the tables and the view up to the contents. A job cannot be tried again from here. */
  private void show(List<Run> gone, List<Rewrite.Product> products, @Nullable Memtable flushed) {
    try {
      List<Table> dropped = tables(gone);
      tables.keySet().removeAll(ids(gone));
      products.forEach(product -> tables.put(product.table().run().id(), product.table()));
      views.install(
          views.layers().advance(contents.tree(), this::table), flushed, dropped, this::free);
    } catch (RuntimeException | Error e) {
      fuse.blow(e);
      throw e;
    }
  }

  private void free(Table table) {
    table.close();
    files.delete(table.run().id());
  }

  private static Set<Long> ids(List<Run> runs) {
    return runs.stream().map(Run::id).collect(Collectors.toSet());
  }

  /** Leaves the manifest as a single record. No job may be running. */
  public void condense() {
    if (!manifest.isCompact()) {
      inDoubt = true;
    }
    settle();
  }

  /** Closes the tables, which no reader or job may have. */
  @Override
  public void close() {
    List<Runnable> steps = new ArrayList<>();
    tables.values().forEach(table -> steps.add(table::close));
    steps.add(manifest::close);
    Cleanup.runAll(steps);
  }
}
