package dev.tegula.internal.hashed;

import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.format.FileOutput;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.run.RunOutput;
import dev.tegula.spi.Span;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.IntStream;

/**
 * Writes a {@link Cluster}. Tables differ in their numbers of buckets, so a filter that straddles
 * two columns is in both.
 */
public final class ClusterWriter {
  /** A column grows past one page rather than make the file this many times its filters. */
  public static final int MAX_SPREAD = 3;

  private final SortedMap<Long, HashedReader> tables;
  private final Span span;

  /** Prepares a cluster of tables, by run id, that lie within a span. */
  public ClusterWriter(SortedMap<Long, HashedReader> tables, Span span) {
    this.tables = tables;
    this.span = span;
  }

  /** The filters of one table that one column needs. */
  private record Share(int first, int bytes) {}

  private static Share share(Blooms blooms, long from, long to) {
    Slicing slicing = blooms.slicing();
    if (Long.compareUnsigned(to, slicing.first) < 0
        || Long.compareUnsigned(slicing.last, from) < 0) {
      return new Share(0, 0);
    }
    int first = slicing.sliceOf(from);
    return new Share(first, (slicing.sliceOf(to) - first + 1) * blooms.size());
  }

  private List<Share> shares(Slicing columns, int column) {
    long from = columns.startOf(column);
    long to = columns.startOf(column + 1);
    return tables.values().stream().map(table -> share(table.blooms(), from, to)).toList();
  }

  private boolean fits(Slicing columns, int size) {
    long room = size - Integer.BYTES - (long) tables.size() * Cluster.SLOT;
    return IntStream.range(0, columns.count)
        .allMatch(column -> shares(columns, column).stream().mapToLong(Share::bytes).sum() < room);
  }

  /** Writes the cluster with the smallest columns that are not too wasteful, and the fewest. */
  public void write(long id, FileOutput out) {
    long total = tables.values().stream().mapToLong(table -> table.blooms().bytes()).sum();
    for (int size = RunOutput.PAGE; ; size = Math.multiplyExact(size, 2)) {
      for (long count = total / size + 1;
          count <= MAX_SPREAD * total / size + 1;
          count += count / 8 + 1) {
        Slicing columns = Slicing.of(span, Math.toIntExact(count));
        if (fits(columns, size)) {
          writeHeader(id, columns, size, out);
          for (int column = 0; column < count; column++) {
            writeColumn(shares(columns, column), size, out);
          }
          return;
        }
      }
    }
  }

  private void writeHeader(long id, Slicing columns, int size, FileOutput out) {
    Encoder fields = out.buffer();
    Stamp.CLUSTER.writeTo(fields);
    out.skipSection();
    fields.putLong(id);
    writeSlicing(columns, fields);
    fields.putInt(size);
    fields.putInt(tables.size());
    out.endSection();
    tables.forEach(
        (run, table) -> {
          fields.putLong(run);
          writeSlicing(table.blooms().slicing(), fields);
          fields.putInt(table.blooms().size());
          fields.putByte(table.blooms().probes());
        });
    out.endSection();
    fields.putZeroes(RunOutput.gapAfter(out.position()));
    out.skipSection();
  }

  private static void writeSlicing(Slicing slicing, Encoder fields) {
    fields.putLong(slicing.first);
    fields.putLong(slicing.last);
    fields.putInt(slicing.count);
  }

  private void writeColumn(List<Share> shares, int size, FileOutput out) {
    Encoder column = out.buffer();
    int offset = shares.size() * Cluster.SLOT;
    for (Share share : shares) {
      column.putInt(share.first);
      column.putInt(offset);
      offset += share.bytes;
    }
    int next = 0;
    for (HashedReader table : tables.values()) {
      Share share = shares.get(next++);
      table
          .backing()
          .guard(
              () -> {
                column.put(table.filters(), share.first * table.blooms().size(), share.bytes);
                return share;
              });
    }
    column.putZeroes(size - Integer.BYTES - offset);
    out.endSection();
  }
}
