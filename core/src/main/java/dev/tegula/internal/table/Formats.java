package dev.tegula.internal.table;

import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Slice;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.hashed.HashedReader;
import dev.tegula.internal.hashed.HashedWriter;
import dev.tegula.internal.run.RunOutput;
import dev.tegula.internal.run.RunReader;
import dev.tegula.internal.run.RunWriter;
import dev.tegula.internal.sorted.SortedReader;
import dev.tegula.internal.sorted.SortedWriter;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.spi.TableFormat;

/**
 * Picks the format of a table: for a new one that of the store, and otherwise by its stamp.
 *
 * @param mapped whether tables should be mapped
 */
public record Formats(
    TableFormat format, KeyOrder order, FilterKind filter, int filterBits, boolean mapped) {
  public RunWriter writer(RunOutput output) {
    return format == TableFormat.BUCKETED
        ? new HashedWriter(output, order, filterBits)
        : new SortedWriter(output, order, filter, filterBits);
  }

  RunReader reader(Storage storage, Run run) {
    Origin origin = new Origin(storage.location(), FileNames.table(run.file()), run.offset());
    long length = Math.max(run.bytes(), SortedReader.MIN_SIZE);
    Content content =
        Content.of(Slice.of(storage.open(origin.name()), run.offset()), length, mapped, origin);
    try {
      return content.guard(
          () ->
              order.isHashed() && isBucketed(content, length, origin)
                  ? new HashedReader(content, origin, run, order)
                  : new SortedReader(content, origin, run));
    } catch (RuntimeException | Error e) {
      content.close();
      throw e;
    }
  }

  private static boolean isBucketed(Content content, long length, Origin origin) {
    byte[] stamp = new byte[Stamp.SIZE];
    content.read(length - Stamp.SIZE, stamp);
    return Stamp.HASHED.isAt(stamp, 0, origin);
  }
}
