package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.StoreFullException;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.spi.Key;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Tree;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a bulk load, which its caller's thread writes. Their entries have no sequence
 * number, and take that of their run, which is given when the load commits.
 */
public final class IngestJob implements AutoCloseable {
  private final Workshop shop;
  private final Leveling leveling;
  private final long tableSize;
  private final long memtableSize;
  private final KeyOrder order;
  private final PendingEdit change;
  private long userBytes;

  public IngestJob(Workshop shop, Config config) {
    this.shop = shop;
    this.leveling = new Leveling(config);
    this.tableSize = config.get(Shape.TABLE_SIZE);
    this.memtableSize = Math.max(config.get(OptionKeys.MEMTABLE_SIZE), 64 << 10);
    this.order = shop.readStates().order;
    this.change = shop.versions().begin();
  }

  /**
   * Writes entries whose keys ascend. In hash order they are sorted again, a memtable at a time.
   */
  public void write(Iterator<Map.Entry<byte[], byte[]>> entries) {
    if (!order.isHashed()) {
      write(new Source(entries), shop.versions().contents().tree().bottom());
    }
    Batch batch = new Batch();
    while (entries.hasNext()) {
      try (Memtable memtable = new Memtable(memtableSize, memtableSize, order)) {
        do {
          Map.Entry<byte[], byte[]> entry = entries.next();
          batch.clear();
          batch.add(entry.getKey(), entry.getValue());
          userBytes += batch.userBytes();
          memtable.link(memtable.stage(batch, 0, Memtable.NO_THRESHOLD), 0);
        } while (!memtable.isFullFor(batch) && entries.hasNext());
        write(memtable.allVersions(), 0);
      }
    }
  }

  private void write(EntryCursor cursor, int level) {
    ObsoleteEntryFilter entryFilter =
        ObsoleteEntryFilter.keepingTombstones(shop.snapshots().over(RangeTombstones.EMPTY, 0));
    LongConsumer counter =
        shop.counters().writesOf(Stats.Cause.FLUSH).andThen(bytes -> requireRoom());
    try {
      change.write(
          CompactionOutputs.Source.of(cursor, entryFilter),
          List.of(new Plan.Output(Key.FIRST, level, tableSize)),
          counter,
          shop.background()::isClosing);
    } catch (CancellationException e) {
      shop.background().checkAlive();
      throw e;
    }
  }

  private void requireRoom() {
    if (shop.space().spare() < 0) {
      throw new StoreFullException(
          "The zones in "
              + shop.background().location()
              + " have no room for the load. Delete keys, and compact.");
    }
  }

  public boolean isEmpty() {
    return change.tables.isEmpty();
  }

  /**
   * Commits the tables as one write, with every earlier one flushed. They replace an empty
   * memtable, and each goes as deep as it can, down to a level that suits the load's size.
   */
  public void commit(FlushPoint flushPoint, MemtableHandle empty) {
    int wanted = shop.versions().contents().tree().bottom();
    while (leveling.limit(wanted) < change.bytes()) {
      wanted++;
    }
    int deepest = order.isHashed() ? 0 : wanted;
    Tree tree = shop.versions().contents().tree();
    change.tables.replaceAll(
        product ->
            number(product, flushPoint.sequence())
                .in(CheckedPlan.landing(tree, product.table().run().span(), deepest)));
    change.flushed = empty;
    change.flushPoint = flushPoint;
    shop.versions().commit(change);
    shop.counters().userBytes.add(userBytes);
  }

  /** Its notes are blank, so that large values stay where they are until they are first merged. */
  private CompactionOutputs.Product number(CompactionOutputs.Product product, long sequence) {
    Run run = product.table().run();
    product.table().close();
    Run numbered =
        new Run(
            run.id(), run.bytes(), run.span(), run.keys(), run.entries(), 0, sequence, sequence);
    return new CompactionOutputs.Product(
        product.level(), shop.versions().tableFiles.table(numbered), product.abandon());
  }

  @Override
  public void close() {
    change.close();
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
