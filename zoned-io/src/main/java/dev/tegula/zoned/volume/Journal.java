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
  private final Ledger ledger;
  private final LongConsumer written;
  private final ReentrantLock lock = new ReentrantLock();

  private Chapter.Place place;
  private long generation;
  private long size;
  private long limit;
  private boolean inDoubt = true;

  /** Continues after the chapter at a place, and tells {@code written} the size of each write. */
  Journal(
      ZoneDevice device, Layout layout, Chapter.Place place, Ledger ledger, LongConsumer written) {
    this.device = device;
    this.ledger = ledger;
    this.written = written;
    this.place = place;
    this.generation = place.generation();
    this.capacity =
        Math.min(
            layout.reports().get(place.zone()).capacity(),
            layout.reports().get(place.partner()).capacity());
  }

  /** Returns once every change that the ledger had at the call survives power loss. */
  void commit() {
    lock.lock();
    try {
      boolean appendable = !inDoubt;
      inDoubt = true;
      if (!appendable || !tryAppend(ledger.takeChanges())) {
        turn();
      }
      inDoubt = false;
    } finally {
      lock.unlock();
    }
  }

  /** Leaves one record, so that there is no tail whose loss could pass for a crash. */
  void condense() {
    lock.lock();
    try {
      if (size > 0) {
        inDoubt = true;
        commit();
      }
    } finally {
      lock.unlock();
    }
  }

  private boolean tryAppend(List<Entry> changes) {
    if (changes.isEmpty()) {
      return true;
    }
    // The empty record before it is not synced yet.
    byte[] record = record(place, size - device.blockSize(), Entries.encode(changes));
    if (size + record.length + device.blockSize() > limit) {
      return false;
    }
    size = append(place, size, record);
    return true;
  }

  private void turn() {
    Chapter.Place next = place.opposite(++generation);
    byte[] record = record(next, 0, Entries.encode(ledger.takeAll()));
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
    place = next;
    size = end;
    limit = Math.min(capacity, 2 * size + MAX_CHANGES);
    tryReset(next.partner());
  }

  /** Returns false if the zone has worn out. */
  private boolean tryReset(int zone) {
    return Layout.wearOf(device, zone, device::reset).isEmpty();
  }

  /** Writes and syncs a record, says so in another, and returns where that ends. */
  private long append(Chapter.Place to, long offset, byte[] record) {
    long end = write(to, offset, record);
    device.sync(to.zone());
    return write(to, end, record(to, end, NOTHING));
  }

  private long write(Chapter.Place to, long offset, byte[] record) {
    device.write(to.zone(), offset, record, 0, record.length);
    written.accept(record.length);
    return offset + record.length;
  }

  private byte[] record(Chapter.Place of, long synced, byte[] payload) {
    return Chapter.record(of, synced, payload, device.blockSize());
  }
}
