package dev.tegula.internal.table;

import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.FileNames;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.function.LongConsumer;

/** Creates, opens and deletes the tables of one store. Thread-safe. */
public final class TableFiles {
  private final Storage storage;
  private final boolean mapped;
  private final FilterKind filter;
  private final int filterBits;

  public TableFiles(Storage storage, boolean mapped, FilterKind filter, int filterBits) {
    this.storage = storage;
    this.mapped = mapped;
    this.filter = filter;
    this.filterBits = filterBits;
  }

  /** Starts a table. {@code written} is told the size of each piece that goes to storage. */
  public TableWriter create(long id, int level, LongConsumer written) {
    WritableFile file = storage.create(FileNames.table(id), new Placement.Table(level));
    return new TableWriter(id, file, filter, filterBits, written);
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

  public void delete(long id) {
    storage.delete(FileNames.table(id));
  }

  TableReader openReader(Table table) {
    return TableReader.open(storage, table, mapped);
  }
}
