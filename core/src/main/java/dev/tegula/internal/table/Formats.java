package dev.tegula.internal.table;

import dev.tegula.internal.compression.BlockCache;
import dev.tegula.internal.compression.Compression;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.format.Slice;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.hashed.HashedReader;
import dev.tegula.internal.hashed.HashedWriter;
import dev.tegula.internal.run.Label;
import dev.tegula.internal.run.RunOutput;
import dev.tegula.internal.run.RunReader;
import dev.tegula.internal.run.RunWriter;
import dev.tegula.internal.sorted.SortedReader;
import dev.tegula.internal.sorted.SortedWriter;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.spi.TableFormat;

/**
 * Picks the format of a table: for a new one that of the store, and otherwise by its label.
 *
 * @param mapped whether tables should be mapped
 */
public record Formats(
    TableFormat format,
    KeyOrder order,
    FilterKind filter,
    int filterBits,
    Compression compression,
    boolean mapped,
    BlockCache cache,
    Paging paging) {
  /** Returns the formats of a store with no options but its order. */
  public static Formats plain(KeyOrder order, boolean mapped) {
    return new Formats(
        order.isHashed() ? TableFormat.HASHED : TableFormat.SORTED,
        order,
        FilterKind.BLOCKED,
        10,
        Compression.NONE,
        mapped,
        new BlockCache(0),
        Paging.NONE);
  }

  public RunWriter writer(RunOutput output) {
    return format == TableFormat.HASHED
        ? new HashedWriter(output, filterBits)
        : new SortedWriter(output, filter, filterBits, compression);
  }

  public RunReader reader(Storage storage, Run run) {
    Origin origin = new Origin(storage.location(), FileNames.table(run.file()), run.offset());
    long length = Math.max(run.bytes(), 2 * Label.SIZE + Long.BYTES);
    Content content =
        Content.of(Slice.of(storage.open(origin.name()), run.offset()), length, mapped, origin);
    try {
      return content.guard(
          () ->
              stampOf(content, run, origin) == Stamp.HASHED
                  ? new HashedReader(content, origin, run, order, paging)
                  : new SortedReader(content, origin, run, cache, paging));
    } catch (RuntimeException | Error e) {
      content.close();
      throw e;
    }
  }

  private Stamp stampOf(Content content, Run run, Origin origin) {
    long at = Math.max(0, run.bytes() - Label.SIZE);
    byte[] bytes = new byte[Label.SIZE];
    content.read(at, bytes);
    Label label =
        Label.read(bytes, 0, origin)
            .orElseThrow(() -> origin.damaged(at, "the label fails its checksum"));
    Stamp stamp = order.isHashed() ? label.stamp() : Stamp.TABLE;
    if (!label.equals(new Label(order.seed(), run.id(), run.bytes(), order.isHashed(), stamp))) {
      throw origin.damaged(at, "the label is that of another table");
    }
    return stamp;
  }
}
