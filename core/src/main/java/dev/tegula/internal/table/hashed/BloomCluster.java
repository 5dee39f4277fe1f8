package dev.tegula.internal.table.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.ContentReader;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.io.SectionReader;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A copy of the Bloom filters of some hashed tables, grouped into columns by hash range so that one
 * read fetches every filter for a key. It lists the tables that it covers, so it cannot go stale.
 * Thread-safe until it is closed.
 *
 * <pre>
 * file:   format header | header | checksum u32 | layouts | checksum u32 | zeroes | columns
 * header: identity u64 | first place u64 | last place u64 | columns u32 | column size u32 | tables u32
 * layout: run id u64 | first place u64 | last place u64 | filters u32 | filter size u32 | probes u8
 * column: (first filter u32 | its offset u32) for each table | filters | zeroes | checksum u32
 * </pre>
 */
public final class BloomCluster implements ContentReader {
  static final int HEADER = 36;
  static final int LAYOUT = 33;
  static final int SLOT = 8;

  private final FileContent content;
  private final FileLocation origin;
  private final HashPartitioner columns;
  private final int columnSize;
  private final long columnsAt;
  private final SectionReader sections;

  /** Ascending. */
  private final long[] runIds;

  private final BloomLayout[] layouts;

  private BloomCluster(FileContent content, long identity, PageFaultDetector pageFaults) {
    this.content = content;
    this.origin = content.origin();
    byte[] formatHeader = new byte[FormatHeader.SIZE];
    content.read(0, formatHeader);
    checkArgument(
        FormatHeader.CLUSTER.isAt(formatHeader, 0, origin), "the format header fails its checksum");
    ByteBuffer header = SectionReader.read(content, FormatHeader.SIZE, HEADER);
    checkArgument(header.getLong() == identity, "the header belongs to another file");
    columns = new HashPartitioner(header.getLong(), header.getLong(), header.getInt());
    columnSize = header.getInt();
    int tables = header.getInt();
    long layoutsAt = FormatHeader.SIZE + HEADER + Integer.BYTES;
    long layoutsEnd = layoutsAt + (long) tables * LAYOUT + Integer.BYTES;
    columnsAt = layoutsEnd + TableOutput.gapAfter(layoutsEnd);
    checkArgument(
        tables >= 0
            && columns.count > 0
            && columnSize > (long) tables * SLOT + Integer.BYTES
            && columnsAt + (long) columns.count * columnSize == content.file().size(),
        "the file has the wrong size");
    ByteBuffer fields = SectionReader.read(content, layoutsAt, tables * LAYOUT);
    runIds = new long[tables];
    layouts = new BloomLayout[tables];
    for (int i = 0; i < tables; i++) {
      runIds[i] = fields.getLong();
      layouts[i] =
          new BloomLayout(
              new HashPartitioner(fields.getLong(), fields.getLong(), fields.getInt()),
              fields.getInt(),
              fields.get() & 0xFF);
    }
    sections = new SectionReader(content, columns.count, pageFaults);
  }

  public static BloomCluster open(
      Storage storage, FileNames names, long id, boolean mapped, PageFaultDetector pageFaults) {
    FileLocation origin = FileLocation.of(storage, names.cluster(id));
    ReadableFile file = storage.open(origin.name());
    FileContent content =
        FileContent.of(file, Math.max(file.size(), TableOutput.PAGE), mapped, origin);
    try {
      return new BloomCluster(content, names.identityOf(id), pageFaults);
    } catch (RuntimeException | Error e) {
      content.close();
      if (e instanceof IllegalArgumentException) {
        throw origin.damaged(0, e.getMessage());
      }
      throw e;
    }
  }

  /** Verifies the checksum of every column. */
  public void check() {
    for (int column = 0; column < columns.count; column++) {
      SectionReader.read(
          content, columnsAt + (long) column * columnSize, columnSize - Integer.BYTES);
    }
  }

  /** Returns a table's index in this cluster, or a negative number if it is not covered. */
  public int indexOf(Run run) {
    return Arrays.binarySearch(runIds, run.id());
  }

  /** Probes a table's filter for a key in its range. The context caches the column. */
  public boolean mayContain(int table, GetContext lookup) {
    return content.guard(() -> probe(table, lookup));
  }

  private boolean probe(int table, GetContext lookup) {
    long place = HashPartitioner.placeOf(lookup.key);
    int number = columns.sliceOf(place);
    long position = columnsAt + (long) number * columnSize;
    ByteBuffer column = lookup.column;
    if (column == null || lookup.columnOwner != this) {
      sections.loadEndIfCold(Long.MAX_VALUE);
      column = sections.load(number, position, columnSize);
      lookup.column = column;
      lookup.columnOwner = this;
    }
    BloomLayout bloomLayout = layouts[table];
    long skipped = (long) bloomLayout.partitioner().sliceOf(place) - column.getInt(table * SLOT);
    long at = column.getInt(table * SLOT + Integer.BYTES) + skipped * bloomLayout.size();
    if (skipped < 0 || at < 0 || at > columnSize - bloomLayout.size()) {
      throw origin.damaged(position, "a filter is outside its column");
    }
    return bloomLayout.mayContain(column, (int) at, lookup.hash);
  }

  @Override
  public FileContent content() {
    return content;
  }
}
