package dev.tegula.internal.table;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FileSlice;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.table.format.FilterKind;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableProperties;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.table.format.TableTrailer;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.internal.table.hashed.HashedTableReader;
import dev.tegula.internal.table.hashed.HashedTableWriter;
import dev.tegula.internal.table.sorted.SSTableReader;
import dev.tegula.internal.table.sorted.SSTableWriter;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.TableFormat;

/** Creates writers in the store's table format, and readers in the format that a trailer names. */
public record TableFactory(
    TableFormat format,
    KeyOrder order,
    FilterKind filter,
    int filterBits,
    Compression compression,
    ReadSettings reads) {
  /** Returns a factory with default options, for tools that know only the key order. */
  public static TableFactory plain(KeyOrder order, boolean mapped) {
    TableFormat format = order.isHashed() ? TableFormat.HASHED : TableFormat.SORTED;
    ReadSettings reads = ReadSettings.plain(mapped);
    return new TableFactory(format, order, FilterKind.BLOCKED, 10, Compression.NONE, reads);
  }

  public static TableFactory of(Config config, KeyOrder order, ReadSettings reads) {
    return new TableFactory(
        config.format(),
        order,
        config.get(OptionKeys.FILTER, FilterKind.class),
        config.get(OptionKeys.FILTER_BITS),
        config.get(Shape.COMPRESSION, Compression.class),
        reads);
  }

  public TableWriter writer(TableOutput output, Compression codec) {
    return format == TableFormat.HASHED
        ? new HashedTableWriter(output, filterBits)
        : new SSTableWriter(output, filter, filterBits, codec);
  }

  public TableReader reader(Storage storage, FileNames names, Run run) {
    FileLocation origin =
        new FileLocation(storage.location(), names.table(run.file()), run.offset());
    long length = Math.max(run.bytes(), 2 * TableTrailer.SIZE + Long.BYTES);
    ReadableFile file = FileSlice.of(storage.open(origin.name()), run.offset());
    FileContent content = FileContent.of(file, length, reads.mapped(), origin);
    try {
      return content.guard(() -> open(content, run, names.writerOf(run.file())));
    } catch (RuntimeException | Error e) {
      content.close();
      throw e;
    }
  }

  private TableReader open(FileContent content, Run run, long writer) {
    FileLocation origin = content.origin();
    long at = Math.max(0, run.bytes() - TableTrailer.SIZE);
    byte[] bytes = new byte[TableTrailer.SIZE];
    content.read(at, bytes);
    TableTrailer trailer =
        TableTrailer.read(bytes, 0, origin)
            .orElseThrow(() -> origin.damaged(at, "the trailer fails its checksum"));
    FormatHeader formatHeader = order.isHashed() ? trailer.formatHeader() : FormatHeader.TABLE;
    checkIdentity(
        trailer.equals(
            new TableTrailer(
                order.seed(),
                run.id(),
                run.bytes(),
                order.isHashed(),
                formatHeader,
                trailer.version())),
        origin,
        at);
    TableProperties properties = TableProperties.read(content, trailer);
    checkIdentity(properties.writer() == writer, origin, at);
    return formatHeader == FormatHeader.HASHED
        ? new HashedTableReader(content, run, properties, order, reads.pageFaults())
        : new SSTableReader(content, run, properties, reads.blocks(), reads.pageFaults());
  }

  private static void checkIdentity(boolean matches, FileLocation origin, long at) {
    if (!matches) {
      throw origin.damaged(
          at,
          "it holds another table in place of the one that the manifest names, perhaps from a copy of the store");
    }
  }
}
