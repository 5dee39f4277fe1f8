package dev.tegula.internal.keyspace;

import dev.tegula.Stats;
import dev.tegula.internal.compaction.BlobSeparator;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.version.ObsoletedBytes;
import dev.tegula.internal.version.OverwriteCounter;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.spi.Key;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A bulk load, whose tables are written on the caller's thread. Their entries have no sequence
 * number of their own, and take the one that their run is given when the load commits.
 */
public final class IngestJob implements AutoCloseable {
  private final LsmTree tree;
  private final VersionSet versionSet;
  private final TreeVersions versions;
  private final ReadStates readStates;
  private final Snapshots snapshots;
  private final SpaceManager space;
  private final Counters counters;
  private final BooleanSupplier cancelled;
  private final Config config;
  private final KeyOrder order;
  private final LongConsumer written;
  private final PendingEdit edit;
  private final BlobSeparator separator;
  private Snapshots.@Nullable Hold beforeCommit;
  private long userBytes;

  public IngestJob(
      LsmTree tree,
      VersionSet versionSet,
      Snapshots snapshots,
      SpaceManager space,
      Counters counters,
      BooleanSupplier closing) {
    this.tree = tree;
    this.versionSet = versionSet;
    this.config = tree.config();
    this.order = tree.order();
    this.readStates = tree.readStates;
    this.versions = tree.versions;
    this.snapshots = snapshots;
    this.space = space;
    this.counters = counters;
    this.cancelled = () -> closing.getAsBoolean() || tree.isDropped();
    this.written = counters.writesOf(Stats.Cause.FLUSH).andThen(bytes -> requireRoom());
    this.edit = versions.begin();
    edit.filtered = snapshots.clock.millis();
    this.separator =
        new BlobSeparator(
            config.thresholds().separateFrom(),
            config.get(OptionKeys.VALUES_SEGMENT),
            order,
            edit,
            written);
  }

  /** Writes entries whose keys ascend. A hashed tree sorts them again, a memtable at a time. */
  public void write(Iterator<Map.Entry<byte[], byte[]>> entries) {
    if (!order.isHashed()) {
      write(new Source(entries), versions.current().tree().bottom());
    }
    long memtableSize = Math.max(config.get(OptionKeys.MEMTABLE_SIZE), 64 << 10);
    Batch batch = new Batch();
    while (entries.hasNext()) {
      try (Memtable memtable = new Memtable(memtableSize, order)) {
        do {
          Map.Entry<byte[], byte[]> entry = entries.next();
          batch.clear();
          batch.add(entry.getKey(), entry.getValue());
          userBytes += batch.userBytes();
          memtable.link(memtable.stage(batch, 0, Memtable.NO_THRESHOLD), 0);
        } while (!memtable.isFull() && entries.hasNext());
        write(memtable.allVersions(), 0);
      }
    }
    separator.finish().forEach(file -> edit.garbage.setLive(file, file.plainBytes()));
  }

  private void write(EntryCursor cursor, int level) {
    ObsoleteEntryFilter filter =
        ObsoleteEntryFilter.keepingTombstones(snapshots.over(order, RangeTombstones.EMPTY, 0));
    new CompactionOutputs(cursor, filter, separator, cancelled)
        .write(
            List.of(new Plan.Output(Key.FIRST, level, config.get(Shape.TABLE_SIZE))),
            edit,
            written);
  }

  private void requireRoom() {
    space.makeRoom(0);
    if (space.spare() < 0) {
      throw space.noRoomFor("the load. Delete keys, and compact.");
    }
  }

  public LsmTree tree() {
    return tree;
  }

  public boolean isEmpty() {
    return edit.tables.isEmpty();
  }

  /**
   * Commits the tables as one write. Every earlier write must have been flushed. Each table goes as
   * deep as it can, down to a level that suits the load's size.
   */
  public void commit(FlushPoint flushPoint) {
    // Until the write is visible, readers need the entries that it replaces.
    beforeCommit = snapshots.take();
    Tree current = versions.current().tree();
    Leveling leveling = new Leveling(config);
    int wanted = current.bottom();
    while (leveling.limit(wanted) < edit.bytes()) {
      wanted++;
    }
    int deepest = order.isHashed() ? 0 : wanted;
    edit.tables.replaceAll(
        added ->
            new PendingEdit.NewTable(
                CheckedPlan.landing(current, added.table().run().span(), deepest),
                number(added.table(), flushPoint.sequence())));
    readStates.whilePinned(state -> countOverwrites(state.version()));
    versionSet.commit(
        List.of(edit),
        flushPoint,
        history -> history.withLoad(flushPoint.sequence(), versions.current().state().keyspace()));
    counters.addUserBytes(userBytes);
  }

  private void countOverwrites(Version version) {
    if (config.needsGarbageEstimates()) {
      ObsoletedBytes.estimate(edit, version);
    }
    OverwriteCounter overwrites = new OverwriteCounter(version, order, edit.garbage);
    for (PendingEdit.NewTable added : edit.tables) {
      Span span = added.table().run().span();
      if (overwrites.isNeeded()
          && CheckedPlan.landing(version.tree(), span, Tree.MAX_DEPTH) < Tree.MAX_DEPTH - 1) {
        try (EntryCursor loaded = added.table().cursor(Direction.FORWARD)) {
          overwrites.count(loaded);
        }
      }
    }
  }

  private Table number(Table table, long sequence) {
    Run run = table.run();
    table.close();
    return versions.tableFiles.table(
        new Run(run.id(), run.bytes(), run.span(), run.keys(), run.entries(), 0, sequence, sequence)
            .with(run.notes()));
  }

  /** Ends the load, which must be visible by now if it was committed. */
  @Override
  public void close() {
    if (beforeCommit != null) {
      beforeCommit.release();
    }
    edit.close();
  }

  private final class Source implements EntryCursor {
    private final Iterator<Map.Entry<byte[], byte[]>> entries;
    private final Entry entry = new Entry();

    Source(Iterator<Map.Entry<byte[], byte[]>> entries) {
      this.entries = entries;
    }

    @Override
    public @Nullable Entry seek(byte @Nullable [] start) {
      return next();
    }

    @Override
    public @Nullable Entry next() {
      if (!entries.hasNext()) {
        return null;
      }
      Map.Entry<byte[], byte[]> next = entries.next();
      entry.key = next.getKey();
      entry.keyLength = entry.key.length;
      entry.setValue(Bytes.wrap(next.getValue()), 0, next.getValue().length);
      userBytes += entry.keyLength + entry.valueLength;
      return entry;
    }
  }
}
