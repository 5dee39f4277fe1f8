package dev.tegula.zoned.drive;

import dev.tegula.zoned.drive.ffi.Libc;
import java.util.ArrayList;
import java.util.List;
import jnr.ffi.Pointer;

/**
 * Drive commands through Linux's zone ioctls, on a descriptor that a {@link DeviceLock} holds. The
 * kernel's structures follow, with each field as offset:size in bytes.
 *
 * <pre>
 * report: sector 0:8, count 8:4, flags 12:4, then zones from 16
 * zone:   start 0:8, length 8:8, pointer 16:8, type 24:1, condition 25:1, capacity 32:8; 64 in all
 * range:  sector 0:8, sectors 8:8
 * </pre>
 */
record BlockCommands(Libc libc, DeviceLock lock, int descriptor) implements DriveCommands {
  private static final long BLKREPORTZONE = 0xC0101282L;
  private static final long BLKRESETZONE = 0x40101283L;
  private static final long BLKFINISHZONE = 0x40101288L;
  private static final int HEADER = 16;
  private static final int ENTRY = 64;
  private static final int HAS_CAPACITY = 1;

  @Override
  public List<ZoneDescriptor> report(long position, int room, Pointer scratch)
      throws ErrnoException {
    scratch.putLongLong(0, position / SECTOR);
    scratch.putInt(8, room);
    scratch.putInt(12, 0);
    ErrnoException.check(libc.ioctl(descriptor, BLKREPORTZONE, scratch));
    int count = Math.min(scratch.getInt(8), room);
    boolean hasCapacity = (scratch.getInt(12) & HAS_CAPACITY) != 0;
    List<ZoneDescriptor> zones = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long at = HEADER + (long) i * ENTRY;
      long length = scratch.getLongLong(at + 8);
      zones.add(
          ZoneDescriptor.decode(
              scratch.getLongLong(at),
              length,
              hasCapacity ? scratch.getLongLong(at + 32) : length,
              scratch.getLongLong(at + 16),
              scratch.getByte(at + 24),
              scratch.getByte(at + 25)));
    }
    return zones;
  }

  @Override
  public long read(long position, Pointer buffer, int length) throws ErrnoException {
    return ErrnoException.check(libc.pread(descriptor, buffer, length, position));
  }

  @Override
  public long write(long position, Pointer buffer, int length) throws ErrnoException {
    return ErrnoException.check(libc.pwrite(descriptor, buffer, length, position));
  }

  @Override
  public void finish(ZoneDescriptor zone) throws ErrnoException {
    manage(BLKFINISHZONE, zone);
  }

  @Override
  public void reset(ZoneDescriptor zone) throws ErrnoException {
    manage(BLKRESETZONE, zone);
  }

  /**
   * Resets or finishes a zone. The kernel expects the range to cover the zone's size, not its
   * capacity.
   */
  private void manage(long request, ZoneDescriptor zone) throws ErrnoException {
    long[] range = {zone.start() / SECTOR, zone.length() / SECTOR};
    ErrnoException.check(libc.ioctl(descriptor, request, range));
  }

  @Override
  public void flush() throws ErrnoException {
    ErrnoException.check(libc.fdatasync(descriptor));
  }

  @Override
  public void close() {
    lock.release();
  }
}
