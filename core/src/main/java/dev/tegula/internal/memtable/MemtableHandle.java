package dev.tegula.internal.memtable;

import dev.tegula.internal.blob.WalBlobs;

/**
 * A memtable, with the segment of the log that holds its writes and any large values among them.
 *
 * @param firstSequence the number of its first write
 */
public record MemtableHandle(Memtable memtable, WalBlobs values, long firstSequence)
    implements AutoCloseable {
  @Override
  public void close() {
    memtable.close();
    values.close();
  }
}
