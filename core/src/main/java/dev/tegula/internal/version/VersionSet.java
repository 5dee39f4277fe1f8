package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ConcurrentHashMultiset;
import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.FatalError;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns the store's manifest, and commits the version edits of all its keyspaces.
 *
 * <p>The lock orders commits, and is held during their I/O.
 *
 * <ol>
 *   <li>A commit takes these steps in order: the job syncs its files, their names are synced, the
 *       edit is synced to the manifest, readers get the new version, and it becomes {@link
 *       TreeVersions#current}.
 *   <li>No file is created until the manifest on storage has its {@linkplain FileNames writer id}.
 *   <li>A file is deleted only when no reader has it, and no manifest that a crash could bring back
 *       names it.
 * </ol>
 */
public final class VersionSet implements AutoCloseable {
  public final BlobFiles blobFiles;
  final AtomicLong nextRun;

  /**
   * The references to each table file and filter summary. The keyspaces share them because a
   * follower opens a keyspace again if its drop is taken back, and a backup may still be reading
   * the earlier one.
   */
  final ConcurrentHashMultiset<Long> tableReferences = ConcurrentHashMultiset.create();

  private final ReentrantLock lock = new ReentrantLock();
  private final Storage storage;
  private final Manifest manifest;
  private final FatalError fatalError;
  private final Consumer<ManifestState> onChange;
  private final Map<Integer, TreeVersions> keyspaces = new TreeMap<>();

  /** Deletions that must wait until the manifest on storage is known to match {@code state}. */
  private final List<Runnable> deferred = new ArrayList<>();

  private volatile boolean inDoubt = true;
  private volatile ManifestState state;

  /**
   * Takes over the files that a manifest names, and writes nothing.
   *
   * @param onChange is given this state, and each later one
   * @throws CorruptionException if a file is missing
   */
  public VersionSet(
      Storage storage,
      BlobFiles blobFiles,
      Manifest manifest,
      FatalError fatalError,
      ManifestState state,
      Consumer<ManifestState> onChange) {
    this.storage = storage;
    this.blobFiles = blobFiles;
    this.manifest = manifest;
    this.fatalError = fatalError;
    this.state = state;
    this.onChange = onChange;
    this.nextRun = new AtomicLong(state.nextRun());

    Set<String> unclaimed = new TreeSet<>(storage.list());
    state.trees().values().forEach(tree -> claim(tree, state.names(), unclaimed));
    unclaimed.stream()
        .filter(name -> FileNames.isNumbered(name) && !FileNames.isLog(name))
        .forEach(orphan -> deferred.add(() -> storage.delete(orphan)));
    onChange.accept(state);
  }

  private void claim(TreeState tree, FileNames names, Set<String> unclaimed) {
    Stream<String> tables = tree.tree().runs().map(Run::file).distinct().map(names::table);
    for (String name :
        Stream.concat(tables, tree.blobs().stream().map(file -> file.fileName(names))).toList()) {
      if (!unclaimed.remove(name)) {
        throw new CorruptionException(
            FileLocation.of(storage, name) + " is missing." + FileLocation.REMEDY);
      }
    }
    for (VersionEdit.Placed placed : tree.keptRuns()) {
      // The store does without a summary or a quarantined table that is missing.
      unclaimed.remove(names.cluster(placed.run().summary()));
      unclaimed.remove(names.table(placed.run().file()));
    }
  }

  public ManifestState state() {
    return state;
  }

  /** Returns the outcome of some brief work, during which nothing is committed. */
  public <T> T exclusively(Supplier<T> work) {
    lock.lock();
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /** Opens the files of a keyspace that the manifest has. This must be done once for each. */
  public TreeVersions open(int keyspace, TableFactory factory, TreeVersions.Listener listener) {
    return exclusively(
        () ->
            keyspaces.computeIfAbsent(
                keyspace, id -> new TreeVersions(this, storage, state, id, factory, listener)));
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

  /** Durably creates a keyspace, or changes its options. */
  public void define(KeyspaceDefinition keyspace) {
    commit(() -> write(ManifestEdit.defining(keyspace), List.of()), edit -> {});
  }

  /**
   * Durably drops a keyspace, after a write that has been synced. Its files go once no reader has
   * them.
   */
  public void drop(int keyspace, long lastWrite) {
    UnaryOperator<LogHistory> event =
        history -> history.withDrop(lastWrite, state.tree(keyspace).keyspace());
    commit(
        () -> write(ManifestEdit.dropping(keyspace, changeOf(event)), List.of()),
        edit -> requireNonNull(keyspaces.remove(keyspace)).drop());
  }

  private LogHistory changeOf(UnaryOperator<LogHistory> change) {
    return change.apply(state.history()).retaining(state.retention()).since(state.history());
  }

  /**
   * Commits edits of different keyspaces as one. It leaves out those of dropped keyspaces, whose
   * files are deleted when they are closed.
   *
   * @param flushPoint where recovery starts afterwards, if that changes
   * @param logged adds to the history what moved the flush point
   */
  public void commit(
      List<PendingEdit> edits, @Nullable FlushPoint flushPoint, UnaryOperator<LogHistory> logged) {
    if (edits.stream().anyMatch(edit -> !edit.tables.isEmpty() || !edit.blobs.isEmpty())) {
      storage.syncNames();
    }
    ToLongFunction<PendingEdit> flushed =
        edit -> flushPoint == null ? edit.keyspace.current().flushed() : flushPoint.sequence();
    List<PendingEdit> live = new ArrayList<>(edits);
    commit(
        () -> {
          live.removeIf(edit -> edit.keyspace.isDropped());
          SortedMap<Integer, VersionEdit> trees = new TreeMap<>();
          live.forEach(
              edit ->
                  trees.put(
                      edit.keyspace.id,
                      edit.build(edit.keyspace.current(), flushed.applyAsLong(edit))));
          return write(
              new ManifestEdit(
                  List.of(),
                  List.of(),
                  trees,
                  flushPoint,
                  flushPoint == null ? null : changeOf(logged)),
              live);
        },
        written -> {
          for (PendingEdit edit : live) {
            int id = edit.keyspace.id;
            edit.keyspace.publish(
                edit,
                requireNonNull(written.trees().get(id)),
                state.tree(id),
                flushed.applyAsLong(edit));
          }
        });
  }

  /** A failure to publish a durable edit is fatal, since the job cannot be repeated. */
  private void commit(Supplier<ManifestEdit> write, Consumer<ManifestEdit> publish) {
    lock.lock();
    try {
      fatalError.check();
      settle();
      ManifestEdit edit = write.get();
      try {
        onChange.accept(state);
        publish.accept(edit);
      } catch (RuntimeException | Error e) {
        fatalError.set(e);
        throw e;
      }
    } finally {
      lock.unlock();
    }
  }

  private ManifestEdit write(ManifestEdit edit, List<PendingEdit> owners) {
    ManifestState after = state.apply(edit);
    owners.forEach(PendingEdit::disown);
    try {
      manifest.commit(state, edit);
    } catch (RuntimeException | Error e) {
      inDoubt = true;
      // A follower may have read the edit, so its ids are not used again. Skipping one more makes
      // the rewritten manifest start differently, which is how a ManifestWatcher notices it.
      state = state.withNextIds(nextRun.incrementAndGet(), after.nextKeyspace());
      for (PendingEdit owner : owners) {
        owner.keyspace.tableFiles.keepAppended(nextRun.get());
        deferred.addAll(owner.abandon());
      }
      throw e;
    }
    state = after;
    return edit;
  }

  /** Reads the manifest back. */
  public ManifestState readManifest() {
    return exclusively(() -> Manifest.read(storage));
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

  /**
   * Records the last write that recovery found. The manifest is rewritten with it before the next
   * write.
   */
  public void recovered(long survivor) {
    lock.lock();
    try {
      state =
          state.with(state.history().opened(survivor, state.names().writerOf(nextRun.get()) >>> 1));
      inDoubt = true;
    } finally {
      lock.unlock();
    }
  }

  /**
   * In a follower, takes on a state that the writer has reached, and gives up the files that it
   * lacks.
   */
  public void follow(ManifestState next, FileNames names) {
    lock.lock();
    try {
      state = next;
      for (TreeVersions keyspace : List.copyOf(keyspaces.values())) {
        keyspace.tableFiles.setNames(names);
        if (next.trees().containsKey(keyspace.id)) {
          keyspace.follow(next.tree(keyspace.id), next.flushPoint().sequence());
        } else {
          requireNonNull(keyspaces.remove(keyspace.id)).drop();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Leaves the manifest as a single record. No job may be running.
   *
   * @param allFlushed whether every write that anyone may have seen is in tables
   */
  public void condense(boolean allFlushed) {
    if (allFlushed) {
      state = state.with(state.history().with(LogHistory.Status.CLOSED));
    }
    if (allFlushed || !manifest.isCompact()) {
      inDoubt = true;
    }
    settle();
  }

  /** Closes the files, which no reader or job may have. */
  @Override
  public void close() {
    List<Runnable> steps = new ArrayList<>();
    keyspaces.values().forEach(keyspace -> steps.add(keyspace::close));
    steps.add(manifest::close);
    Cleanup.runAll(steps);
  }
}
