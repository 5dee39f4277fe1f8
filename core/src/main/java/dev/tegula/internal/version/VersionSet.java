package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.FatalError;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Owns the store's tables, blob files and manifest, and commits version edits.
 *
 * <p>The lock orders commits, and is held during their I/O.
 *
 * <ol>
 *   <li>A commit takes these steps in order: the job syncs its files, their names are synced, the
 *       edit is synced to the manifest, readers get the new version, and it becomes {@link
 *       #current}.
 *   <li>No file is created until the manifest on storage has its {@linkplain FileNames writer id}.
 *   <li>A file is deleted only when no reader has it, and no manifest that a crash could bring back
 *       names it.
 * </ol>
 */
public final class VersionSet implements AutoCloseable {
  /** Shows each new version to readers. */
  public interface Listener {
    void install(Version version, @Nullable MemtableHandle flushed, List<ObsoleteFile> obsolete);
  }

  /** A file that a commit has removed. It is kept while a reader has a version that uses it. */
  public record ObsoleteFile(Predicate<Version> isUsedBy, Runnable delete) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Storage storage;
  public final TableFiles tableFiles;
  public final BlobFiles blobFiles;
  private final Manifest manifest;
  private final Listener listener;
  private final FatalError fatalError;
  private final Map<Long, Table> tables = new HashMap<>();
  private final Set<PendingEdit> pendingEdits = ConcurrentHashMap.newKeySet();
  private final AtomicLong nextRun;
  private volatile Version current = Version.EMPTY;

  /** Deletions that must wait until the manifest on storage is known to match {@code state}. */
  private final List<Runnable> deferred = new ArrayList<>();

  private volatile boolean inDoubt = true;
  private ManifestState state;

  /**
   * Takes over the files that a manifest names, and writes nothing.
   *
   * @throws CorruptionException if a file is missing
   */
  public VersionSet(
      Storage storage,
      TableFiles tableFiles,
      BlobFiles blobFiles,
      Manifest manifest,
      Listener listener,
      FatalError fatalError,
      ManifestState state) {
    this.storage = storage;
    this.tableFiles = tableFiles;
    this.blobFiles = blobFiles;
    this.manifest = manifest;
    this.listener = listener;
    this.fatalError = fatalError;
    this.state = state;
    FileNames names = state.names();
    Set<String> unclaimed = new TreeSet<>(storage.list());
    state
        .tree()
        .runs()
        .map(Run::file)
        .distinct()
        .forEach(file -> claim(names.table(file), unclaimed));
    state.blobs().forEach(file -> claim(file.fileName(names), unclaimed));
    for (VersionEdit.Placed placed : state.keptRuns()) {
      // The store does without a summary or a quarantined table that is missing.
      unclaimed.remove(names.cluster(placed.run().summary()));
      unclaimed.remove(names.table(placed.run().file()));
    }
    unclaimed.stream()
        .filter(name -> FileNames.isNumbered(name) && !FileNames.isLog(name))
        .forEach(orphan -> deferred.add(() -> storage.delete(orphan)));
    nextRun = new AtomicLong(state.nextRun());
    tableFiles.endAppends(state.nextRun());

    state
        .keptRuns()
        .forEach(placed -> tables.put(placed.run().id(), tableFiles.claim(placed.run())));
    install(
        BlobFileSet.EMPTY.with(List.of(), state.blobs().stream().map(blobFiles::file).toList()),
        null,
        List.of());
    relabel(state.runs());
  }

  private void relabel(List<VersionEdit.Placed> runs) {
    for (VersionEdit.Placed placed : runs) {
      String name = tableFiles.names.table(placed.run().file());
      storage.zones().ifPresent(zones -> zones.relabel(name, placed.level()));
    }
  }

  private void claim(String name, Set<String> unclaimed) {
    if (!unclaimed.remove(name)) {
      throw new CorruptionException(
          FileLocation.of(storage, name) + " is missing." + FileLocation.REMEDY);
    }
  }

  /** Returns the latest version, for its metadata. Reading its files needs a pin or a claim. */
  public Version current() {
    return current;
  }

  /** Returns the id that the next new run will have. */
  public long nextRun() {
    return nextRun.get();
  }

  public PendingEdit begin() {
    settle();
    PendingEdit edit = new PendingEdit(tableFiles, blobFiles, nextRun, pendingEdits::remove);
    pendingEdits.add(edit);
    return edit;
  }

  /** Returns an id below which no more files will be committed. Call it before {@link #current}. */
  public long firstPendingId() {
    long next = nextRun.get();
    return pendingEdits.stream().mapToLong(edit -> edit.firstId).reduce(next, Math::min);
  }

  /** After an open or a failed commit, rewrites the manifest and deletes the orphan files. */
  public void settle() {
    if (inDoubt) {
      lock.lock();
      try {
        if (inDoubt) {
          manifest.rewrite(state);
          List<Runnable> deletions = List.copyOf(deferred);
          deferred.clear();
          try {
            Cleanup.runAll(deletions);
          } finally {
            // Cleared any earlier, it would let a job append to a file that is being truncated.
            inDoubt = false;
          }
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** Returns the tables of runs that the caller has claimed. */
  public List<Table> tables(List<Run> runs) {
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

  public void commit(PendingEdit pending) {
    if (!pending.tables.isEmpty() || !pending.blobs.isEmpty()) {
      storage.syncNames();
    }
    lock.lock();
    try {
      fatalError.check();
      settle();
      VersionEdit edit = pending.build(current);
      write(pending, edit);
      publish(pending, edit);
    } finally {
      lock.unlock();
    }
  }

  private void write(PendingEdit pending, VersionEdit edit) {
    ManifestState after = state.apply(edit);
    pending.disown();
    try {
      manifest.commit(edit, after);
    } catch (RuntimeException | Error e) {
      inDoubt = true;
      deferred.addAll(pending.abandon());
      throw e;
    }
    state = after;
  }

  /** Shows a durable edit to readers. A failure here is fatal, since the job cannot be repeated. */
  private void publish(PendingEdit pending, VersionEdit edit) {
    try {
      List<ObsoleteFile> obsolete = new ArrayList<>();
      for (Run run : releasedBy(pending)) {
        Table table = requireNonNull(tables.remove(run.id()));
        obsolete.add(
            new ObsoleteFile(version -> version.keeps(run), () -> tableFiles.discard(table)));
      }
      for (BlobFile file : pending.removedBlobs) {
        obsolete.add(new ObsoleteFile(version -> version.blobs().contains(file), () -> free(file)));
      }
      pending.tables.forEach(added -> tables.put(added.table().run().id(), added.table()));
      relabel(edit.added());
      install(current.blobs().with(pending.removedBlobs, pending.blobs), pending.flushed, obsolete);
    } catch (RuntimeException | Error e) {
      fatalError.set(e);
      throw e;
    }
  }

  /** Returns the runs that an edit leaves in neither the tree nor quarantine. */
  private static Set<Run> releasedBy(PendingEdit pending) {
    Set<Run> released = new LinkedHashSet<>(pending.removedRuns);
    for (Quarantine each : pending.quarantined) {
      if (each.lost().isEmpty()) {
        released.add(each.run());
      } else {
        released.remove(each.run());
      }
    }
    return released;
  }

  private void install(
      BlobFileSet blobs, @Nullable MemtableHandle flushed, List<ObsoleteFile> obsolete) {
    List<QuarantinedTable> quarantined =
        state.quarantined().stream()
            .map(
                each ->
                    new QuarantinedTable(
                        each, table(each.run()), tableFiles.locationOf(each.run())))
            .toList();
    Version next =
        new Version(current.tables().advance(state.tree(), this::table), quarantined, blobs, state);
    listener.install(next, flushed, obsolete);
    current = next;
  }

  private void free(BlobFile file) {
    file.close();
    blobFiles.delete(file.metadata());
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
      Map<String, String> options = new TreeMap<>(state.options());
      options.remove(key);
      state = state.withOptions(options);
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
    current.blobs().files().forEach(file -> steps.add(file::close));
    steps.add(tableFiles.summaries::close);
    steps.add(manifest::close);
    Cleanup.runAll(steps);
  }
}
