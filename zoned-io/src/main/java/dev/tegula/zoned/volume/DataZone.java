package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.StampedLock;

/**
 * The in-memory state of a data zone, from when it is opened until it is reset. Reusing the zone
 * creates a new object.
 *
 * <p>The monitor of {@link ZoneManager} guards the fields, except that only the lease holder
 * changes {@code written}. A reader pins the zone, and pinning fails once the zone is retired for a
 * reset.
 */
final class DataZone {
  final int index;
  final long capacity;
  final int blockSize;
  final Set<Inode> files = new HashSet<>();
  private final StampedLock pins = new StampedLock();

  Placement lifetime;

  /** The write pointer: the number of readable bytes. */
  volatile long written;

  /** The size of the blocks that live extents occupy, in bytes. */
  long live;

  /** Whether more data may be appended. */
  boolean writing;

  /** Whether the zone has lost data: some extent ends beyond its write pointer. */
  boolean truncated;

  /** Whether a writer holds the lease, which is the exclusive right to append. */
  boolean leased;

  /** Whether it is being cleaned. */
  boolean claimed;

  /** How often cleaning it has failed. */
  int failures;

  DataZone(int index, long capacity, int blockSize, Placement lifetime) {
    this.index = index;
    this.capacity = capacity;
    this.blockSize = blockSize;
    this.lifetime = lifetime;
  }

  long room() {
    return capacity - written;
  }

  /** Returns the bytes that only a reset can make usable. */
  long dead() {
    return Math.max(0, (writing ? written : capacity) - live);
  }

  /**
   * Writes at the write pointer, and returns the offset written to. The caller must hold the lease.
   */
  long append(ZoneDevice device, byte[] bytes, int length) {
    long offset = written;
    device.write(index, offset, bytes, 0, length);
    written = offset + length;
    return offset;
  }

  boolean tryPin() {
    return pins.asReadLock().tryLock();
  }

  void unpin() {
    pins.asReadLock().unlock();
  }

  /**
   * Waits until no reader has the zone pinned, and refuses all later pins. Only one thread at a
   * time may call this.
   */
  void retire() {
    if (!pins.isWriteLocked()) {
      pins.asWriteLock().lock();
    }
  }
}
