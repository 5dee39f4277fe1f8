package dev.tegula.internal.blob;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.BlobHandle;

/**
 * A file that holds the separated values of a range of sequence numbers, or those still needed. The
 * ranges of a store's value runs do not overlap.
 *
 * @param logged whether it is a segment of the log that was kept, rather than a packed file
 * @param number the segment's number, or an id from the same series as runs have
 */
public record BlobFileMetadata(
    boolean logged, long number, long bytes, long firstSequence, long lastSequence) {
  /** Returns whether its values came out of tables, and so are numbered by tickets. */
  public boolean isSynthetic() {
    return firstSequence >= BlobHandle.FIRST_SYNTHETIC;
  }

  public String fileName() {
    return logged ? FileNames.log(number) : FileNames.values(number);
  }
}
