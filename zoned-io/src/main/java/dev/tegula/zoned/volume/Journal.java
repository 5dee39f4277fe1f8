package dev.tegula.zoned.volume;

import dev.tegula.StoreFullException;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;

/**
 * The metadata journal, which makes file names and extents durable. It alternates between two
 * zones, each holding one {@link JournalSegment}.
 *
 * <p>The lock guards all state, and is held during I/O.
 *
 * <ol>
 *   <li>A segment's snapshot is synced before the segment is sealed, and the seal is synced before
 *       the other zone is reset. So one complete segment is always durable.
 *   <li>Nothing is appended to a segment that was found on opening, or after a failure. The
 *       contents of its zone are uncertain, so the next commit starts a new segment.
 * </ol>
 */
final class Journal {
  /**
   * A segment is rotated once its change records exceed the size of its snapshot by this much. That
   * bounds the time to open.
   */
  private static final long MAX_CHANGES = 16 << 20;

  private static final byte[] NOTHING = {};

  final long capacity;
  private final ZoneDevice device;
  private final FileTable fileTable;
  private final LongConsumer written;
  private final ReentrantLock lock = new ReentrantLock();

  private JournalSegment.ZonePair zonePair;
  private long generation;
  private long size;
  private long limit;
  private boolean mustRotate = true;

  /**
   * Continues after the segment in {@code zonePair}. Reports the size of each write to {@code
   * written}.
   */
  Journal(
      ZoneDevice device,
      DeviceLayout layout,
      JournalSegment.ZonePair zonePair,
      FileTable fileTable,
      LongConsumer written) {
    this.device = device;
    this.fileTable = fileTable;
    this.written = written;
    this.zonePair = zonePair;
    this.generation = zonePair.generation();
    this.capacity =
        Math.min(
            layout.reports().get(zonePair.zone()).capacity(),
            layout.reports().get(zonePair.partner()).capacity());
  }

  /** Makes all changes made so far to the file table survive power loss. */
  void commit() {
    lock.lock();
    try {
      boolean appendable = !mustRotate;
      mustRotate = true;
      if (!appendable || !tryAppend(fileTable.takeChanges())) {
        rotate();
      }
      mustRotate = false;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Rewrites the journal as one snapshot, if it has been written since opening. Otherwise damage to
   * its last records could be mistaken for a torn tail.
   */
  void compact() {
    lock.lock();
    try {
      if (size > 0) {
        mustRotate = true;
        commit();
      }
    } finally {
      lock.unlock();
    }
  }

  private boolean tryAppend(List<JournalEntry> changes) {
    if (changes.isEmpty()) {
      return true;
    }
    // The synced offset excludes the last block, whose empty record was written after the sync.
    byte[] record = record(zonePair, size - device.blockSize(), JournalCodec.encode(changes));
    if (size + record.length + device.blockSize() > limit) {
      return false;
    }
    size = append(zonePair, size, record);
    return true;
  }

  private void rotate() {
    JournalSegment.ZonePair next = zonePair.opposite(++generation);
    byte[] record = record(next, 0, JournalCodec.encode(fileTable.takeAll()));
    if (record.length + device.blockSize() > capacity) {
      throw new StoreFullException(
          "The list of files in "
              + device.location()
              + " no longer fits in a zone. Raise table.size, or delete keys.");
    }
    if (!tryReset(next.zone())) {
      // Report this as a lack of space, so that the engine can still open the store for reading.
      throw new StoreFullException(
          "Zone "
              + next.zone()
              + " of "
              + device.location()
              + ", which the journal needs, has worn out. Copy the store's keys to another device.");
    }
    long end = append(next, 0, record);
    device.sync(next.zone());
    zonePair = next;
    size = end;
    limit = Math.min(capacity, 2 * size + MAX_CHANGES);
    tryReset(next.partner());
  }

  /** Resets a zone. Returns false if the zone has become read-only or offline. */
  private boolean tryReset(int zone) {
    return DeviceLayout.failedStateOf(device, zone, device::reset).isEmpty();
  }

  /**
   * Writes and syncs a record, and then writes an empty record that notes the sync. Returns the
   * offset after both.
   */
  private long append(JournalSegment.ZonePair to, long offset, byte[] record) {
    long end = write(to, offset, record);
    device.sync(to.zone());
    return write(to, end, record(to, end, NOTHING));
  }

  private long write(JournalSegment.ZonePair to, long offset, byte[] record) {
    device.write(to.zone(), offset, record, 0, record.length);
    written.accept(record.length);
    return offset + record.length;
  }

  private byte[] record(JournalSegment.ZonePair of, long synced, byte[] payload) {
    return JournalSegment.record(of, synced, payload, device.blockSize());
  }
}
