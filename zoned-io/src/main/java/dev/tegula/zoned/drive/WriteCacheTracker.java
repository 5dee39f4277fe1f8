package dev.tegula.zoned.drive;

import java.util.BitSet;

/**
 * Tracks which zones have changes in the drive's volatile write cache, and which may have lost
 * writes.
 *
 * <p>A flush covers the whole drive, so one flush syncs every zone, and a failed flush may have
 * dropped any zone's writes. This object's monitor guards the sets and is never held during I/O.
 * {@code flushLock} is taken before the monitor, and is held during a flush.
 *
 * <ol>
 *   <li>A zone is marked as changed only after its command has ended, so a flush that clears the
 *       mark began after the change.
 *   <li>Only the holder of {@code flushLock} clears those marks, and it restores them if the flush
 *       fails. So the next holder knows that an unmarked zone is durable.
 *   <li>A failed flush marks as lost every zone with unflushed or in-flight writes. Syncing such a
 *       zone fails until it is reset.
 * </ol>
 */
final class WriteCacheTracker {
  private final DriveCommands commands;
  private final Object flushLock = new Object();

  /** Zones written, finished or reset since the last flush began. */
  private final BitSet changed = new BitSet();

  /** The changed zones that were written, and not merely finished or reset. */
  private final BitSet written = new BitSet();

  private final BitSet writing = new BitSet();

  /** Zones whose writes the flush in progress covers. */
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

  /**
   * Clears and returns the set of changed zones, which the caller must then flush. Returns an empty
   * set if {@code zone} needs no flush.
   */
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
