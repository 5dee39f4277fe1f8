package dev.tegula.internal.memtable;

import dev.tegula.internal.blob.WalBlobs;

/**
 * A memtable, with the WAL segment that holds its writes and its blobs.
 *
 * @param firstSequence the sequence number of its first write
 */
public record MemtableHandle(Memtable memtable, WalBlobs values, long firstSequence)
    implements AutoCloseable {
  @Override
  public void close() {
    memtable.close();
    values.close();
  }
}
