package dev.tegula.internal.background;

import dev.tegula.internal.compaction.Rewrite;
import dev.tegula.internal.entry.RangeDelete;
import dev.tegula.internal.entry.RunNotes;
import dev.tegula.internal.manifest.Edit;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.values.Packer;
import dev.tegula.internal.values.ValueFile;
import dev.tegula.internal.values.ValueFiles;
import dev.tegula.internal.view.Unflushed;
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
 * What one job does to the store, on its way to the {@link Catalog}. It owns the files that it adds
 * until it is committed, and closing it before then deletes them.
 */
final class Change implements AutoCloseable {
  final List<Run> goneRuns = new ArrayList<>();
  final List<Rewrite.Product> tables = new ArrayList<>();
  final List<ValueFile> goneValues = new ArrayList<>();
  final List<ValueFile> values = new ArrayList<>();
  @Nullable Unflushed flushed;
  @Nullable Progress progress;
  List<RangeDelete> ranges = List.of();

  private final List<Edit.Placed> moved = new ArrayList<>();
  private final TableFiles tableFiles;
  private final ValueFiles valueFiles;
  private final AtomicLong ids;
  private boolean owner = true;

  Change(TableFiles tableFiles, ValueFiles valueFiles, AtomicLong ids) {
    this.tableFiles = tableFiles;
    this.valueFiles = valueFiles;
    this.ids = ids;
  }

  void move(List<Run> runs, int level) {
    runs.forEach(run -> moved.add(new Edit.Placed(level, run)));
  }

  /** Writes what survives the sieve as new tables. */
  void write(
      Rewrite.Source source,
      List<Plan.Output> outputs,
      LongConsumer counter,
      BooleanSupplier cancelled) {
    try (Rewrite rewrite = new Rewrite(tableFiles, ids::getAndIncrement, counter, cancelled)) {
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
      goneRuns.addAll(runs);
      for (Run run : runs) {
        Table table = tableFiles.claim(RunNotes.summarized(run, id));
        tables.add(new Rewrite.Product(level, table, () -> tableFiles.discard(table)));
      }
    } finally {
      tableFiles.summaries.release(id);
    }
  }

  /** Writes the values that {@code filler} adds, if any, as a new file. */
  void pack(LongConsumer counter, Consumer<Packer> filler) {
    try (Packer packer = valueFiles.pack(ids.getAndIncrement(), counter)) {
      filler.accept(packer);
      packer.finish().ifPresent(values::add);
    }
  }

  /** Keeps a synced segment of the log as a value file. */
  void keep(ValueRun segment) {
    values.add(valueFiles.open(segment));
  }

  long bytes() {
    return tables.stream().mapToLong(product -> product.table().run().bytes()).sum();
  }

  boolean addsFiles() {
    return !tables.isEmpty() || !values.isEmpty();
  }

  Edit edit() {
    List<Edit.Placed> added = new ArrayList<>(moved);
    Set<Long> removed =
        Stream.concat(goneRuns.stream(), moved.stream().map(Edit.Placed::run))
            .map(Run::id)
            .collect(Collectors.toSet());
    tables.forEach(product -> added.add(new Edit.Placed(product.level(), product.table().run())));
    return new Edit(
        removed,
        added,
        goneValues.stream().map(ValueFile::run).toList(),
        values.stream().map(ValueFile::run).toList(),
        ranges,
        progress);
  }

  /** Gives up the new files, which a manifest may name from now on. */
  void disown() {
    owner = false;
  }

  /** Closes the new files, and returns the actions that delete them. A segment is the log's. */
  List<Runnable> abandon() {
    owner = false;
    List<Runnable> deletions = new ArrayList<>();
    for (Rewrite.Product product : tables) {
      product.table().close();
      deletions.add(product.abandon());
    }
    for (ValueFile file : values) {
      file.close();
      if (!file.run().logged()) {
        deletions.add(() -> valueFiles.delete(file.run()));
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
