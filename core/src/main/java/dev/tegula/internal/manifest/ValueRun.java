package dev.tegula.internal.manifest;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.format.FileNames;

/**
 * A file that holds the separated values of a range of sequence numbers, or those still needed. The
 * ranges of a store's value runs do not overlap.
 *
 * @param logged whether it is a segment of the log that was kept, rather than a packed file
 * @param number the segment's number, or an id from the same series as runs have
 */
public record ValueRun(
    boolean logged, long number, long bytes, long firstSequence, long lastSequence) {
  /** Returns whether its values came out of tables, and so are numbered by tickets. */
  public boolean isTicketed() {
    return firstSequence >= Address.FIRST_TICKET;
  }

  public String fileName() {
    return logged ? FileNames.log(number) : FileNames.values(number);
  }
}
