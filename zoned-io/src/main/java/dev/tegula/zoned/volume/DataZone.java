package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.StampedLock;

/**
 * One life of a data zone, from when it is opened until it is reset.
 *
 * <p>The monitor of {@link ZoneManager} guards the fields, except that {@code written} belongs to
 * the lessee. A reader holds a pin, and none is given once the plot is retired.
 */
final class DataZone {
  final int index;
  final long capacity;
  final int blockSize;
  final Set<Inode> files = new HashSet<>();
  private final StampedLock pins = new StampedLock();

  Placement lifetime;

  /** The bytes that can be read. */
  volatile long written;

  /** The blocks that files have in it, in bytes. */
  long live;

  /** Whether it takes more data. */
  boolean writing;

  /** Whether it ends before some extent does. */
  boolean truncated;

  /** Whether a writer has it. */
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

  /** Writes at the pointer, for the lessee, and returns the offset. */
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

  /** Waits for the readers that found it before its files left. One thread at a time. */
  void retire() {
    if (!pins.isWriteLocked()) {
      pins.asWriteLock().lock();
    }
  }
}
