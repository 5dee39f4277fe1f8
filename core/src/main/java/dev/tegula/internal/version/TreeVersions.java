package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tables and blob files of one keyspace, which change as the {@link VersionSet} commits edits.
 * Thread-safe. Only the holder of the version set's lock changes them.
 */
public final class TreeVersions {
  /** Shows each new version to readers. */
  public interface Listener {
    /** {@code filtered} says that a compaction filter has removed entries which were live. */
    void install(
        Version version,
        @Nullable MemtableHandle flushed,
        List<ObsoleteFile> obsolete,
        boolean filtered);

    /** Called once that version is {@link #current}. */
    void installed();

    /** Refuses further reads, because the keyspace has been dropped with all these files. */
    void drop(List<ObsoleteFile> obsolete);
  }

  /** A file that a commit has removed. It is kept while a reader has a version that uses it. */
  public record ObsoleteFile(Predicate<Version> isUsedBy, Runnable delete) {}

  public final int id;
  public final TableFiles tableFiles;
  final Set<PendingEdit> pendingEdits = ConcurrentHashMap.newKeySet();
  private final VersionSet set;
  private final Storage storage;
  private final Listener listener;
  private final Map<Long, Table> tables = new ConcurrentHashMap<>();
  private volatile Version current = Version.EMPTY;
  private volatile boolean dropped;

  TreeVersions(
      VersionSet set,
      Storage storage,
      ManifestState store,
      int id,
      TableFactory factory,
      Listener listener) {
    TreeState state = store.tree(id);
    this.id = id;
    this.set = set;
    this.storage = storage;
    this.listener = listener;
    this.tableFiles = new TableFiles(storage, store.names(), factory, set.tableReferences);
    tableFiles.endAppends(store.nextRun());
    state
        .keptRuns()
        .forEach(placed -> tables.put(placed.run().id(), tableFiles.claim(placed.run())));
    BlobFileSet blobs =
        BlobFileSet.EMPTY.with(List.of(), state.blobs().stream().map(set.blobFiles::file).toList());
    install(state, store.flushPoint().sequence(), blobs, null, List.of());
    relabel(state.runs());
  }

  /** Returns the latest version, for its metadata. Reading its files needs a pin or a claim. */
  public Version current() {
    return current;
  }

  public boolean isDropped() {
    return dropped;
  }

  /** Returns the id that the next new run will have. */
  public long nextRun() {
    return set.nextRun.get();
  }

  /** Returns an id below which no more files will be committed. Call it before {@link #current}. */
  public long firstPendingId() {
    long next = nextRun();
    return pendingEdits.stream().mapToLong(edit -> edit.firstId).reduce(next, Math::min);
  }

  public PendingEdit begin() {
    set.settle();
    PendingEdit edit = new PendingEdit(this, set.blobFiles, set.nextRun);
    pendingEdits.add(edit);
    return edit;
  }

  /** Commits an edit, unless the keyspace has been dropped. */
  public void commit(PendingEdit edit) {
    set.commit(List.of(edit), null, history -> history);
  }

  /** Returns the tables of runs that the caller has claimed. */
  public List<Table> tables(List<Run> runs) {
    return runs.stream().map(this::table).toList();
  }

  private Table table(Run run) {
    return requireNonNull(tables.get(run.id()));
  }

  /** Shows a durable edit to readers. */
  void publish(PendingEdit pending, VersionEdit edit, TreeState after, long flushed) {
    List<ObsoleteFile> obsolete = retire(releasedBy(pending), pending.removedBlobs);
    pending.tables.forEach(added -> tables.put(added.table().run().id(), added.table()));
    relabel(edit.added());
    install(
        after,
        flushed,
        current.blobs().with(pending.removedBlobs, pending.blobs),
        pending,
        obsolete);
  }

  /** Shows readers a state that another process has committed. */
  void follow(TreeState next, long flushed) {
    Set<Run> before = runsOf(current.state());
    Set<Run> after = runsOf(next);
    Map<BlobFileMetadata, BlobFile> open =
        Maps.uniqueIndex(current.blobs().files(), BlobFile::metadata);
    Set<BlobFileMetadata> kept = Set.copyOf(next.blobs());
    List<BlobFile> gone = List.copyOf(Maps.filterKeys(open, file -> !kept.contains(file)).values());
    List<BlobFile> added =
        next.blobs().stream()
            .filter(file -> !open.containsKey(file))
            .map(set.blobFiles::file)
            .toList();
    List<ObsoleteFile> obsolete = retire(Sets.difference(before, after), gone);
    Sets.difference(after, before).forEach(run -> tables.put(run.id(), tableFiles.claim(run)));
    install(next, flushed, current.blobs().with(gone, added), null, obsolete);
  }

  private static Set<Run> runsOf(TreeState state) {
    return new LinkedHashSet<>(Lists.transform(state.keptRuns(), VersionEdit.Placed::run));
  }

  /** Gives up every file, once the drop is durable. */
  void drop() {
    dropped = true;
    listener.drop(
        retire(
            Lists.transform(current.state().keptRuns(), VersionEdit.Placed::run),
            current.blobs().files()));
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

  private List<ObsoleteFile> retire(Collection<Run> runs, List<BlobFile> blobs) {
    List<ObsoleteFile> obsolete = new ArrayList<>();
    for (Run run : runs) {
      Table table = requireNonNull(tables.remove(run.id()));
      obsolete.add(
          new ObsoleteFile(version -> version.keeps(run), () -> tableFiles.discard(table)));
    }
    for (BlobFile file : blobs) {
      obsolete.add(new ObsoleteFile(version -> version.blobs().contains(file), () -> free(file)));
    }
    return obsolete;
  }

  private void free(BlobFile file) {
    file.close();
    set.blobFiles.delete(file.metadata());
  }

  private void install(
      TreeState state,
      long flushed,
      BlobFileSet blobs,
      @Nullable PendingEdit edit,
      List<ObsoleteFile> obsolete) {
    List<QuarantinedTable> quarantined =
        state.quarantined().stream()
            .map(
                each ->
                    new QuarantinedTable(
                        each, table(each.run()), tableFiles.locationOf(each.run())))
            .toList();
    Version next =
        new Version(
            tableFiles.factory.order(),
            current.tables().advance(state.tree(), this::table),
            quarantined,
            blobs,
            state,
            flushed);
    listener.install(
        next, edit == null ? null : edit.flushed, obsolete, edit != null && edit.removesLive);
    current = next;
    listener.installed();
  }

  private void relabel(List<VersionEdit.Placed> runs) {
    for (VersionEdit.Placed placed : runs) {
      String name = tableFiles.names.table(placed.run().file());
      storage.zones().ifPresent(zones -> zones.relabel(name, placed.level()));
    }
  }

  /** Closes the files, which no reader or job may have. */
  void close() {
    List<Runnable> steps = new ArrayList<>();
    tables.values().forEach(table -> steps.add(table::close));
    current.blobs().files().forEach(file -> steps.add(file::close));
    steps.add(tableFiles.summaries::close);
    Cleanup.runAll(steps);
  }
}
