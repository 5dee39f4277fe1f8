package dev.tegula.internal.version;

import com.google.common.collect.Lists;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link VersionEdit} that one job is building. It owns the files that it adds until the {@link
 * VersionSet} commits it, and closing it before then deletes them.
 */
public final class PendingEdit implements AutoCloseable {
  /** A finished table, and the level that it will join. */
  public record NewTable(int level, Table table) {}

  public final List<Run> removedRuns = new ArrayList<>();
  public final List<NewTable> tables = new ArrayList<>();
  public final List<BlobFile> removedBlobs = new ArrayList<>();
  public final List<Quarantine> quarantined = new ArrayList<>();
  public final GarbageDelta garbage = new GarbageDelta();

  /** The codec of the tables and blob files that are yet to be added. */
  public Compression compression;

  /** The {@link RunNotes#filtered} time of the tables that are yet to be added. */
  public long filtered;

  /** Whether a compaction filter has removed entries that were live. */
  public boolean removesLive;

  /** No file of this edit has a lower id. */
  final long firstId;

  final List<BlobFile> blobs = new ArrayList<>();
  @Nullable MemtableHandle flushed;
  final TreeVersions keyspace;
  private final List<VersionEdit.Placed> moved = new ArrayList<>();
  private final List<Runnable> deletions = new ArrayList<>();
  private final TableFiles tableFiles;
  private final BlobFiles blobFiles;
  private final AtomicLong ids;

  private boolean owner = true;

  PendingEdit(TreeVersions keyspace, BlobFiles blobFiles, AtomicLong ids) {
    this.keyspace = keyspace;
    this.tableFiles = keyspace.tableFiles;
    this.blobFiles = blobFiles;
    this.ids = ids;
    this.compression = tableFiles.factory.compression();
    this.firstId = ids.get();
  }

  public void move(List<Run> runs, int level) {
    runs.forEach(run -> moved.add(new VersionEdit.Placed(level, run)));
  }

  /** Makes the edit replace a memtable, and take over its range tombstones. */
  public void replace(MemtableHandle memtable) {
    flushed = memtable;
  }

  /**
   * Writes and syncs a table of the entries that {@code filler} adds.
   *
   * @param swept the sequence number up to which range tombstones have been applied to them
   */
  public void addTable(
      Plan.Output output, long swept, LongConsumer written, Consumer<TableWriter> filler) {
    long id = ids.getAndIncrement();
    long file = tableFiles.fileOf(id, output);
    long endBefore = tableFiles.endOf(file);
    deletions.add(() -> tableFiles.abandon(file, endBefore));
    tableFiles.retain(file);
    Run run;
    try (TableOutput out = tableFiles.create(id, file, output, swept, filtered, written)) {
      TableWriter writer = tableFiles.factory.writer(out, compression);
      filler.accept(writer);
      run = writer.finish();
    }
    tables.add(new NewTable(output.level(), tableFiles.open(run)));
  }

  /** Replaces runs of a level by the same runs under a new filter summary. */
  public void summarize(List<Run> runs, int level, LongConsumer written) {
    long id = ids.getAndIncrement();
    tableFiles.summaries.retain(id);
    try {
      tableFiles.summarize(id, level, runs, written);
      removedRuns.addAll(runs);
      for (Run run : runs) {
        Table table = tableFiles.claim(RunNotes.summarized(run, id));
        deletions.add(() -> tableFiles.discard(table));
        tables.add(new NewTable(level, table));
      }
    } finally {
      tableFiles.summaries.release(id);
    }
  }

  /** Returns the id for a blob file that will be added later. */
  public long newId() {
    return ids.getAndIncrement();
  }

  /** Writes a blob file of the values that {@code filler} adds, if it adds any. */
  public Optional<BlobFileMetadata> addBlobFile(
      long id, LongConsumer written, Consumer<BlobFileWriter> filler) {
    try (BlobFileWriter writer = blobFiles.create(id, compression, written)) {
      filler.accept(writer);
      Optional<BlobFile> file = writer.finish();
      file.ifPresent(blobs::add);
      file.ifPresent(added -> deletions.add(() -> blobFiles.delete(added.metadata())));
      return file.map(BlobFile::metadata);
    }
  }

  /** Keeps a synced WAL segment as a blob file. Until the commit, the WAL still owns it. */
  public void keepSegment(BlobFileMetadata segment) {
    blobs.add(blobFiles.open(segment));
  }

  /** Takes over the tables and counts of a subcompaction's edit, which is then empty. */
  public void absorb(PendingEdit part) {
    tables.addAll(part.tables);
    part.tables.clear();
    deletions.addAll(part.deletions);
    part.deletions.clear();
    garbage.addDeadBlobs(part.garbage);
    removesLive |= part.removesLive;
  }

  /** Returns the size of the new tables. */
  public long bytes() {
    return tables.stream().mapToLong(added -> added.table().run().bytes()).sum();
  }

  VersionEdit build(Version current, long flushedSequence) {
    List<VersionEdit.Placed> added = new ArrayList<>(moved);
    tables.forEach(each -> added.add(new VersionEdit.Placed(each.level(), each.table().run())));
    return new VersionEdit(
        Stream.concat(removedRuns.stream(), moved.stream().map(VersionEdit.Placed::run)).toList(),
        added,
        removedBlobs.stream().map(BlobFile::metadata).toList(),
        blobs.stream().map(BlobFile::metadata).toList(),
        flushed == null ? List.of() : flushed.memtable().ranges().list(),
        garbage.resolve(
            current,
            flushedSequence,
            removedRuns,
            Lists.transform(tables, each -> each.table().run())),
        List.copyOf(quarantined));
  }

  /** Gives up the new files, because a manifest may name them from now on. */
  void disown() {
    owner = false;
  }

  /** Closes the new files, and returns the actions that delete them. */
  List<Runnable> abandon() {
    owner = false;
    tables.forEach(added -> added.table().close());
    blobs.forEach(BlobFile::close);
    return deletions;
  }

  @Override
  public void close() {
    keyspace.pendingEdits.remove(this);
    if (owner) {
      Cleanup.runAll(abandon());
    }
  }
}
