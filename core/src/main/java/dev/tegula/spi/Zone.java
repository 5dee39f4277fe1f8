package dev.tegula.spi;

import java.util.Set;

/**
 * The state of one zone of a zoned device. Its capacity is split into live, dead and unwritten
 * bytes.
 *
 * @param index its number on the device, from zero
 * @param holds the kinds of file that have live bytes in it
 * @param written the bytes behind its write pointer
 * @param live the written bytes that some file still needs
 */
public record Zone(
    int index, State state, Set<Placement> holds, long capacity, long written, long live) {
  /** What a zone is doing. Later releases may add more. */
  public enum State {
    /** Ready for any use. */
    EMPTY,
    /** Taking new files. */
    WRITING,
    /** Takes nothing more until it is reset. */
    FULL,
    /** Kept for the storage's own record of its files. */
    JOURNAL,
    /** Without a write pointer, and left alone. */
    CONVENTIONAL,
    /** Worn out: its files can be read, but it is never used again. */
    READ_ONLY,
    /** Failed: it can be neither read nor written. */
    OFFLINE
  }

  /** Keeps an immutable copy of the set. */
  public Zone {
    holds = Set.copyOf(holds);
  }

  /** Returns the bytes that resetting the zone would give back. */
  public long dead() {
    return written - live;
  }
}
