package dev.tegula.internal.background;

import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one job does to the store, on its way to the {@link VersionSet}. It owns the files that it
 * adds until it is committed, and closing it before then deletes them.
 */
final class PendingEdit implements AutoCloseable {
  final List<Run> removedRuns = new ArrayList<>();
  final List<CompactionOutputs.Product> tables = new ArrayList<>();
  final List<BlobFile> removedBlobs = new ArrayList<>();
  final List<BlobFile> values = new ArrayList<>();
  @Nullable MemtableHandle flushed;
  @Nullable FlushPoint flushPoint;
  List<RangeTombstone> ranges = List.of();

  private final List<VersionEdit.Placed> moved = new ArrayList<>();
  private final TableFiles tableFiles;
  private final BlobFiles blobFiles;
  private final AtomicLong ids;
  private boolean owner = true;

  PendingEdit(TableFiles tableFiles, BlobFiles blobFiles, AtomicLong ids) {
    this.tableFiles = tableFiles;
    this.blobFiles = blobFiles;
    this.ids = ids;
  }

  void move(List<Run> runs, int level) {
    runs.forEach(run -> moved.add(new VersionEdit.Placed(level, run)));
  }

  /** Writes what survives the sieve as new tables. */
  void write(
      CompactionOutputs.Source source,
      List<Plan.Output> outputs,
      LongConsumer counter,
      BooleanSupplier cancelled) {
    try (CompactionOutputs rewrite =
        new CompactionOutputs(tableFiles, ids::getAndIncrement, counter, cancelled)) {
      rewrite.write(source, outputs);
      tables.addAll(rewrite.release());
    }
  }

  /** Replaces runs of a level by the same ones under a new summary. */
  void summarize(List<Run> runs, int level, LongConsumer counter) {
    long id = ids.getAndIncrement();
    tableFiles.summaries.retain(id);
    try {
      tableFiles.summarize(id, level, runs, counter);
      removedRuns.addAll(runs);
      for (Run run : runs) {
        Table table = tableFiles.claim(RunNotes.summarized(run, id));
        tables.add(new CompactionOutputs.Product(level, table, () -> tableFiles.discard(table)));
      }
    } finally {
      tableFiles.summaries.release(id);
    }
  }

  /** Writes the values that {@code filler} adds, if any, as a new file. */
  void pack(LongConsumer counter, Consumer<BlobFileWriter> filler) {
    try (BlobFileWriter blobWriter = blobFiles.pack(ids.getAndIncrement(), counter)) {
      filler.accept(blobWriter);
      blobWriter.finish().ifPresent(values::add);
    }
  }

  /** Keeps a synced segment of the log as a value file. */
  void keep(BlobFileMetadata segment) {
    values.add(blobFiles.open(segment));
  }

  long bytes() {
    return tables.stream().mapToLong(product -> product.table().run().bytes()).sum();
  }

  boolean addsFiles() {
    return !tables.isEmpty() || !values.isEmpty();
  }

  VersionEdit edit() {
    List<VersionEdit.Placed> added = new ArrayList<>(moved);
    Set<Long> removed =
        Stream.concat(removedRuns.stream(), moved.stream().map(VersionEdit.Placed::run))
            .map(Run::id)
            .collect(Collectors.toSet());
    tables.forEach(
        product -> added.add(new VersionEdit.Placed(product.level(), product.table().run())));
    return new VersionEdit(
        removed,
        added,
        removedBlobs.stream().map(BlobFile::run).toList(),
        values.stream().map(BlobFile::run).toList(),
        ranges,
        flushPoint);
  }

  /** Gives up the new files, which a manifest may name from now on. */
  void disown() {
    owner = false;
  }

  /** Closes the new files, and returns the actions that delete them. A segment is the log's. */
  List<Runnable> abandon() {
    owner = false;
    List<Runnable> deletions = new ArrayList<>();
    for (CompactionOutputs.Product product : tables) {
      product.table().close();
      deletions.add(product.abandon());
    }
    for (BlobFile file : values) {
      file.close();
      if (!file.run().logged()) {
        deletions.add(() -> blobFiles.delete(file.run()));
      }
    }
    return deletions;
  }

  @Override
  public void close() {
    if (owner) {
      Cleanup.runAll(abandon());
    }
  }
}
