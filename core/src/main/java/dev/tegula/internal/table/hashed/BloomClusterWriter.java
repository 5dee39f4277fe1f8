package dev.tegula.internal.table.hashed;

import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Span;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.IntStream;

/**
 * Writes the {@link BloomCluster} of tables, keyed by id, within a span. Tables differ in their
 * numbers of buckets, so a filter that straddles two columns is in both.
 */
public record BloomClusterWriter(SortedMap<Long, HashedTableReader> tables, Span span) {
  /** Columns double in size until the file is at most about this many times its filters. */
  public static final int MAX_SPREAD = 3;

  /** The filters of one table that one column needs. */
  private record Share(int first, int bytes) {}

  private static Share share(BloomLayout bloomLayout, long from, long to) {
    HashPartitioner partitioner = bloomLayout.partitioner();
    if (Long.compareUnsigned(to, partitioner.first) < 0
        || Long.compareUnsigned(partitioner.last, from) < 0) {
      return new Share(0, 0);
    }
    int first = partitioner.sliceOf(from);
    return new Share(first, (partitioner.sliceOf(to) - first + 1) * bloomLayout.size());
  }

  private List<Share> shares(HashPartitioner columns, int column) {
    long from = columns.startOf(column);
    long to = columns.startOf(column + 1);
    return tables.values().stream().map(table -> share(table.bloomLayout(), from, to)).toList();
  }

  private boolean fits(HashPartitioner columns, int size) {
    long room = size - Integer.BYTES - (long) tables.size() * BloomCluster.SLOT;
    return IntStream.range(0, columns.count)
        .allMatch(column -> shares(columns, column).stream().mapToLong(Share::bytes).sum() < room);
  }

  /** Writes the cluster, with the smallest column size and then the fewest columns that fit. */
  public void write(long identity, FileOutput out) {
    long total = tables.values().stream().mapToLong(table -> table.bloomLayout().bytes()).sum();
    for (int size = TableOutput.PAGE; ; size = Math.multiplyExact(size, 2)) {
      for (long count = total / size + 1;
          count <= MAX_SPREAD * total / size + 1;
          count += count / 8 + 1) {
        HashPartitioner columns = HashPartitioner.of(span, Math.toIntExact(count));
        if (fits(columns, size)) {
          writeHeader(identity, columns, size, out);
          for (int column = 0; column < count; column++) {
            writeColumn(shares(columns, column), size, out);
          }
          return;
        }
      }
    }
  }

  private void writeHeader(long identity, HashPartitioner columns, int size, FileOutput out) {
    Encoder fields = out.buffer();
    FormatHeader.CLUSTER.writeTo(fields);
    out.skipSection();
    fields.putLong(identity);
    writePartitioner(columns, fields);
    fields.putInt(size);
    fields.putInt(tables.size());
    out.endSection();
    tables.forEach(
        (run, table) -> {
          fields.putLong(run);
          writePartitioner(table.bloomLayout().partitioner(), fields);
          fields.putInt(table.bloomLayout().size());
          fields.putByte(table.bloomLayout().probes());
        });
    out.endSection();
    fields.putZeroes(TableOutput.gapAfter(out.position()));
    out.skipSection();
  }

  private static void writePartitioner(HashPartitioner partitioner, Encoder fields) {
    fields.putLong(partitioner.first);
    fields.putLong(partitioner.last);
    fields.putInt(partitioner.count);
  }

  private void writeColumn(List<Share> shares, int size, FileOutput out) {
    Encoder column = out.buffer();
    int offset = shares.size() * BloomCluster.SLOT;
    for (Share share : shares) {
      column.putInt(share.first);
      column.putInt(offset);
      offset += share.bytes;
    }
    int next = 0;
    for (HashedTableReader table : tables.values()) {
      Share share = shares.get(next++);
      table
          .content()
          .guard(
              () -> {
                column.put(table.filters(), share.first * table.bloomLayout().size(), share.bytes);
                return share;
              });
    }
    column.putZeroes(size - Integer.BYTES - offset);
    out.endSection();
  }
}
