package dev.tegula.internal.blob;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.BlobHandle;

/**
 * What the manifest knows of a blob file. It holds the live blobs of a range of sequence numbers,
 * and the ranges of a store's files do not overlap.
 *
 * @param logged whether it is a WAL segment that was kept, rather than an indexed file
 * @param number the segment's number, or else an id from the same series as runs have
 * @param smallestValue a lower bound on the size of its blobs. Any smaller value in a WAL segment
 *     is stored inline in a table too
 * @param savedBytes how much larger it would be without compression
 */
public record BlobFileMetadata(
    boolean logged,
    long number,
    long bytes,
    long firstSequence,
    long lastSequence,
    int smallestValue,
    long savedBytes) {
  /** Returns the {@linkplain BlobRecord#size size} of all the blobs of an indexed file. */
  public long plainBytes() {
    return bytes - BlobFileWriter.FILE_OVERHEAD + savedBytes;
  }

  /** Returns whether its blobs were moved out of tables, and so have synthetic numbers. */
  public boolean isSynthetic() {
    return firstSequence >= BlobHandle.FIRST_SYNTHETIC;
  }

  public String fileName(FileNames names) {
    return logged ? names.log(number) : names.values(number);
  }
}
