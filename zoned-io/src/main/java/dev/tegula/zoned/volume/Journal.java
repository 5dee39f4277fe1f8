package dev.tegula.zoned.volume;

import dev.tegula.StoreFullException;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;

/**
 * Makes changes to the names and places of files durable, in two zones that take turns.
 *
 * <p>The lock guards all state, and is held during I/O.
 *
 * <ol>
 *   <li>A chapter's first record is synced before it is sealed, and the seal before the other zone
 *       is reset. So some whole chapter is always durable.
 *   <li>Nothing is appended to a chapter that was found on opening, or after a failure. What its
 *       zone holds is in doubt, so the next commit begins a new one.
 * </ol>
 */
final class Journal {
  /** Changes may take this much beyond the first record, which keeps opening quick. */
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

  /** Continues after the chapter at a place, and tells {@code written} the size of each write. */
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

  /** Returns once every change that the ledger had at the call survives power loss. */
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

  /** Leaves one record, so that there is no tail whose loss could pass for a crash. */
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
    // The empty record before it is not synced yet.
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
      // To the engine that is a lack of space, under which a store still opens for reading.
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

  /** Returns false if the zone has worn out. */
  private boolean tryReset(int zone) {
    return DeviceLayout.failedStateOf(device, zone, device::reset).isEmpty();
  }

  /** Writes and syncs a record, says so in another, and returns where that ends. */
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
