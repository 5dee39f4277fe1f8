package dev.tegula.internal.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.filter.Filter;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.nio.ByteBuffer;
import java.util.Optional;

/** An open table. It is immutable, and so safe for any number of threads until it is closed. */
final class TableReader implements AutoCloseable {
  private final ReadableFile file;
  private final Source source;
  private final Origin origin;
  private final Index index;
  private final Filter filter;

  private TableReader(ReadableFile file, Source source, Origin origin, Footer footer, Table table) {
    this.file = file;
    this.source = source;
    this.origin = origin;
    int length = (int) footer.metadataLength(table.run());
    int split = footer.indexLength();
    ByteBuffer metadata = source.metadata(footer.dataLength(), length);
    try {
      int prefix = Table.sharedPrefix(table.firstKey, table.lastKey);
      index =
          new Index(
              metadata.slice(0, split).order(LITTLE_ENDIAN),
              footer.blocks(),
              prefix,
              footer.dataLength());
      filter = footer.filter().read(metadata.slice(split, length - split).order(LITTLE_ENDIAN));
    } catch (IllegalArgumentException e) {
      throw origin.damaged(footer.dataLength(), e.getMessage());
    }
  }

  static TableReader open(Storage storage, Table table, boolean mapped) {
    Run run = table.run();
    Origin origin = Origin.of(storage, FileNames.table(run.id()));
    ReadableFile file = storage.open(origin.name());
    Source source = null;
    try {
      Footer footer = Footer.read(file, run, origin);
      Optional<Mapping> mapping =
          mapped && run.bytes() <= Integer.MAX_VALUE
              ? file.map(0, (int) run.bytes())
              : Optional.empty();
      source =
          mapping.isPresent()
              ? new MappedSource(mapping.get(), footer.blocks(), origin)
              : new PositionalSource(file, origin);
      return new TableReader(file, source, origin, footer, table);
    } catch (RuntimeException | Error e) {
      if (source != null) {
        source.close();
      }
      file.close();
      throw e;
    }
  }

  /** Offers the lookup the newest version that it may see. Its key must be in the table's span. */
  void get(Lookup lookup) {
    try {
      search(lookup);
      source.requireIntact();
    } catch (RuntimeException | InternalError e) {
      source.requireIntact();
      throw e;
    }
  }

  private void search(Lookup lookup) {
    if (!filter.mayContain(lookup.hash)) {
      lookup.filterNegatives++;
      return;
    }
    Block block = new Block();
    int number = index.blockOf(lookup.key);
    load(number, block);
    int i = block.lowerBound(lookup.key);
    if (i == block.count() || !block.holds(i, lookup.key)) {
      lookup.filterFalsePositives++;
      return;
    }
    lookup.filterPositives++;
    while (block.sequence(i) > lookup.visible) {
      if (!block.has(i, Block.HAS_OLDER)) {
        return;
      }
      if (++i == block.count()) {
        load(++number, block);
        i = 0;
      }
    }
    block.offer(i, lookup);
  }

  Entry.Backing backing() {
    return source;
  }

  Index index() {
    return index;
  }

  void load(int number, Block into) {
    if (number < 0 || number >= index.blocks()) {
      throw origin.damaged(index.offset(Math.max(number, 0)), "a key's versions run off the table");
    }
    source.load(number, index.offset(number), index.offset(number + 1), into);
  }

  @Override
  public void close() {
    source.close();
    file.close();
  }
}
