package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.StoreFullException;
import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.compaction.Rewrite;
import dev.tegula.internal.compaction.Sieve;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.Keys;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.entry.RangeDeletes;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.view.Unflushed;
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
public final class Loading implements AutoCloseable {
  private final Workshop shop;
  private final Leveling leveling;
  private final long tableSize;
  private final long memtableSize;
  private final KeyOrder order;
  private final Change change;
  private long userBytes;

  public Loading(Workshop shop, Config config) {
    this.shop = shop;
    this.leveling = new Leveling(config);
    this.tableSize = config.get(Shape.TABLE_SIZE);
    this.memtableSize = Math.max(config.get(Keys.MEMTABLE_SIZE), 64 << 10);
    this.order = shop.views().order;
    this.change = shop.catalog().begin();
  }

  /**
   * Writes entries whose keys ascend. In hash order they are sorted again, a memtable at a time.
   */
  public void write(Iterator<Map.Entry<byte[], byte[]>> entries) {
    if (!order.isHashed()) {
      write(new Source(entries), shop.catalog().contents().tree().bottom());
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
    Sieve sieve = Sieve.keepingTombstones(shop.snapshots().over(RangeDeletes.EMPTY, 0));
    LongConsumer counter =
        shop.counters().writesOf(Stats.Cause.FLUSH).andThen(bytes -> requireRoom());
    try {
      change.write(
          Rewrite.Source.of(cursor, sieve),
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
  public void commit(Progress progress, Unflushed empty) {
    int wanted = shop.catalog().contents().tree().bottom();
    while (leveling.limit(wanted) < change.bytes()) {
      wanted++;
    }
    int deepest = order.isHashed() ? 0 : wanted;
    Tree tree = shop.catalog().contents().tree();
    change.tables.replaceAll(
        product ->
            number(product, progress.sequence())
                .in(CheckedPlan.landing(tree, product.table().run().span(), deepest)));
    change.flushed = empty;
    change.progress = progress;
    shop.catalog().commit(change);
    shop.counters().userBytes.add(userBytes);
  }

  /** Its notes are blank, so that large values stay where they are until they are first merged. */
  private Rewrite.Product number(Rewrite.Product product, long sequence) {
    Run run = product.table().run();
    product.table().close();
    Run numbered =
        new Run(
            run.id(), run.bytes(), run.span(), run.keys(), run.entries(), 0, sequence, sequence);
    return new Rewrite.Product(
        product.level(), shop.catalog().tableFiles.table(numbered), product.abandon());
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
