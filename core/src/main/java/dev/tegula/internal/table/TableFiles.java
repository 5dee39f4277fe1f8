package dev.tegula.internal.table;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.function.LongConsumer;

/**
 * Creates, opens and deletes the tables of one store. Thread-safe. Several tables may share a file,
 * which goes with the last of them. The monitor guards the counts.
 */
public final class TableFiles {
  /** An append starts on a page of its own, whatever a failed one may have left before it. */
  private static final int ALIGNMENT = 4 << 10;

  private final Storage storage;
  private final boolean mapped;
  private final FilterKind filter;
  private final int filterBits;
  private final Multiset<Long> sharers = HashMultiset.create();

  public TableFiles(Storage storage, boolean mapped, FilterKind filter, int filterBits) {
    this.storage = storage;
    this.mapped = mapped;
    this.filter = filter;
    this.filterBits = filterBits;
  }

  /** Returns the file that a new table will be in. */
  public static long fileOf(long id, Plan.Output output) {
    return output.home() instanceof Plan.Home.Append append ? append.host().file() : id;
  }

  /** Starts a table. {@code written} is told the size of each piece that goes to storage. */
  public TableWriter create(long id, Plan.Output output, LongConsumer written) {
    long number = fileOf(id, output);
    String name = FileNames.table(number);
    boolean grows = !(output.home() instanceof Plan.Home.Shared);
    Placement placement = new Placement.Table(output.level(), grows ? number : 0);
    if (number == id) {
      return new TableWriter(
          id,
          new TableWriter.Start(id, 0, grows),
          storage.create(name, placement),
          filter,
          filterBits,
          written);
    }
    long size;
    try (ReadableFile existing = storage.open(name)) {
      size = existing.size();
    }
    if (output.home() instanceof Plan.Home.Append append
        && size < append.host().offset() + append.host().bytes()) {
      throw Origin.of(storage, name).damaged(size, "it ends there, before one of its tables does");
    }
    WritableFile file = storage.reopen(name, placement);
    try {
      int gap = gapAfter(size);
      file.append(new byte[gap], 0, gap);
      written.accept(gap);
      return new TableWriter(
          id, new TableWriter.Start(number, size + gap, true), file, filter, filterBits, written);
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, file::close);
      throw e;
    }
  }

  static int gapAfter(long size) {
    return Math.floorMod(-size, ALIGNMENT);
  }

  /** Returns a table that does no I/O until it is read. */
  public Table table(Run run) {
    return new Table(run, this);
  }

  /** Returns a table whose footer, index and filter have been read back and checked. */
  public Table open(Run run) {
    Table table = table(run);
    table.reader();
    return table;
  }

  /** Counts one more table in a file, or on its way there. */
  public synchronized void retain(long file) {
    sharers.add(file);
  }

  /** Counts one fewer, which must be closed, and deletes the file if that was the last. */
  public void release(long file) {
    synchronized (this) {
      if (sharers.remove(file, 1) > 1) {
        return;
      }
    }
    storage.delete(FileNames.table(file));
  }

  TableReader openReader(Table table) {
    return TableReader.open(storage, table, mapped);
  }
}
