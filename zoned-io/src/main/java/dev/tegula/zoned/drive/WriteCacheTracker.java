package dev.tegula.zoned.drive;

import java.util.BitSet;

/**
 * Knows which zones have changes in the drive's volatile cache, and which may have lost some.
 *
 * <p>A flush covers the whole drive, so one serves every zone, and one that fails may have dropped
 * any zone's writes. This object's monitor guards the sets and is never held during I/O. {@code
 * turn} is taken before it, and held across a flush.
 *
 * <ol>
 *   <li>A change is noted once it has ended, so a flush that takes the note began after it.
 *   <li>Only the holder of the turn takes notes, and it puts them back if it fails. So to the next
 *       holder, a zone without a note is durable.
 *   <li>A zone is lost from a failed flush that its writes preceded or overlapped, until its reset.
 * </ol>
 */
final class WriteCacheTracker {
  private final DriveCommands commands;
  private final Object flushLock = new Object();

  /** Zones written, finished or reset since the last flush began. */
  private final BitSet changed = new BitSet();

  /** Those of them whose change is data. */
  private final BitSet written = new BitSet();

  private final BitSet writing = new BitSet();

  /** Zones whose data the running flush is to save. */
  private final BitSet flushing = new BitSet();

  private final BitSet lost = new BitSet();

  WriteCacheTracker(DriveCommands commands) {
    this.commands = commands;
  }

  synchronized void beforeWrite(int zone) {
    writing.set(zone);
  }

  synchronized void afterWrite(int zone) {
    writing.clear(zone);
    written.set(zone);
    changed.set(zone);
  }

  synchronized void afterChange(int zone) {
    changed.set(zone);
  }

  synchronized void afterReset(int zone) {
    written.clear(zone);
    flushing.clear(zone);
    lost.clear(zone);
    changed.set(zone);
  }

  void sync(int zone) throws ErrnoException {
    synchronized (flushLock) {
      BitSet taken = take(zone);
      if (taken.isEmpty()) {
        return;
      }
      boolean flushed = false;
      try {
        flushed =
            NativeCall.uninterrupted(
                () -> {
                  commands.flush();
                  return true;
                });
      } finally {
        settle(taken, flushed);
      }
    }
  }

  /** Returns the zones that a flush would now cover, or none if this zone needs no flush. */
  private synchronized BitSet take(int zone) throws ErrnoException {
    if (lost.get(zone)) {
      throw new ErrnoException(
          ErrnoException.EIO,
          "an earlier flush failed, and may have lost its writes. Check the drive, and reopen the"
              + " store");
    }
    BitSet taken = new BitSet();
    if (changed.get(zone)) {
      taken.or(changed);
      flushing.or(written);
      changed.clear();
      written.clear();
    }
    return taken;
  }

  private synchronized void settle(BitSet taken, boolean flushed) {
    if (!flushed) {
      changed.or(taken);
      lost.or(flushing);
      lost.or(written);
      lost.or(writing);
    }
    flushing.clear();
  }
}
