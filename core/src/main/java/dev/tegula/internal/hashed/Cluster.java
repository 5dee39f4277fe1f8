package dev.tegula.internal.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.format.Sections;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.run.RunOutput;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A copy of the filters of a pile of hashed tables, arranged so that one read brings all that a key
 * could be in. It names the runs that it covers, so it cannot fall out of step with its pile.
 * Thread-safe until it is closed.
 *
 * <pre>
 * file:   stamp | header | checksum u32 | shapes | checksum u32 | zeroes | columns
 * header: id u64 | first place u64 | last place u64 | columns u32 | column size u32 | tables u32
 * shape:  run id u64 | first place u64 | last place u64 | filters u32 | filter size u32 | probes u8
 * column: (first filter u32 | its offset u32) for each table | filters | zeroes | checksum u32
 * </pre>
 */
public final class Cluster implements AutoCloseable {
  static final int HEADER = 36;
  static final int SHAPE = 33;
  static final int SLOT = 8;

  private final Content content;
  private final Origin origin;
  private final Slicing columns;
  private final int columnSize;
  private final long columnsAt;
  private final Sections sections;

  /** Ascending. */
  private final long[] runIds;

  private final Blooms[] shapes;

  private Cluster(Content content, Origin origin, long id, Paging paging) {
    this.content = content;
    this.origin = origin;
    byte[] stamp = new byte[Stamp.SIZE];
    content.read(0, stamp);
    checkArgument(Stamp.CLUSTER.isAt(stamp, 0, origin), "the stamp fails its checksum");
    ByteBuffer header = Sections.read(content, origin, Stamp.SIZE, HEADER);
    checkArgument(header.getLong() == id, "the header is another file's");
    columns = new Slicing(header.getLong(), header.getLong(), header.getInt());
    columnSize = header.getInt();
    int tables = header.getInt();
    long shapesAt = Stamp.SIZE + HEADER + Integer.BYTES;
    long shapesEnd = shapesAt + (long) tables * SHAPE + Integer.BYTES;
    columnsAt = shapesEnd + RunOutput.gapAfter(shapesEnd);
    checkArgument(
        tables >= 0
            && columns.count > 0
            && columnSize > (long) tables * SLOT + Integer.BYTES
            && columnsAt + (long) columns.count * columnSize == content.file().size(),
        "the file has the wrong size");
    ByteBuffer fields = Sections.read(content, origin, shapesAt, tables * SHAPE);
    runIds = new long[tables];
    shapes = new Blooms[tables];
    for (int i = 0; i < tables; i++) {
      runIds[i] = fields.getLong();
      shapes[i] =
          new Blooms(
              new Slicing(fields.getLong(), fields.getLong(), fields.getInt()),
              fields.getInt(),
              fields.get() & 0xFF);
    }
    sections = new Sections(content, origin, columns.count, paging);
  }

  public static Cluster open(Storage storage, long id, boolean mapped, Paging paging) {
    Origin origin = Origin.of(storage, FileNames.cluster(id));
    ReadableFile file = storage.open(origin.name());
    Content content = Content.of(file, Math.max(file.size(), RunOutput.PAGE), mapped, origin);
    try {
      return new Cluster(content, origin, id, paging);
    } catch (RuntimeException | Error e) {
      content.close();
      if (e instanceof IllegalArgumentException) {
        throw origin.damaged(0, e.getMessage());
      }
      throw e;
    }
  }

  /** Reads every column. */
  public void check() {
    for (int column = 0; column < columns.count; column++) {
      Sections.read(
          content, origin, columnsAt + (long) column * columnSize, columnSize - Integer.BYTES);
    }
  }

  /** Returns a run's number among those that are covered, or a negative one if it is not. */
  public int indexOf(Run run) {
    return Arrays.binarySearch(runIds, run.id());
  }

  /**
   * Probes a table's filter for a key within its span. The lookup keeps the column for the next.
   */
  public boolean mayContain(int table, Lookup lookup) {
    return content.guard(() -> probe(table, lookup));
  }

  private boolean probe(int table, Lookup lookup) {
    long place = Slicing.placeOf(lookup.key);
    int number = columns.sliceOf(place);
    long position = columnsAt + (long) number * columnSize;
    ByteBuffer column = lookup.column;
    if (column == null || lookup.columnOwner != this) {
      column = sections.load(number, position, columnSize);
      lookup.column = column;
      lookup.columnOwner = this;
    }
    Blooms blooms = shapes[table];
    long skipped = (long) blooms.slicing().sliceOf(place) - column.getInt(table * SLOT);
    long at = column.getInt(table * SLOT + Integer.BYTES) + skipped * blooms.size();
    if (skipped < 0 || at < 0 || at > columnSize - blooms.size()) {
      throw origin.damaged(position, "a filter is outside its column");
    }
    return blooms.mayContain(column, (int) at, lookup.hash);
  }

  @Override
  public void close() {
    content.close();
  }
}
