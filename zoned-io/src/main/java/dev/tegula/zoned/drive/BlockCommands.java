package dev.tegula.zoned.drive;

import dev.tegula.zoned.drive.ffi.Libc;
import java.util.ArrayList;
import java.util.List;
import jnr.ffi.Pointer;

/**
 * Linux's zone ioctls, on a descriptor that a claim holds.
 *
 * <pre>
 * report: sector 0:8, count 8:4, flags 12:4, then zones from 16
 * zone:   start 0:8, length 8:8, pointer 16:8, type 24:1, condition 25:1, capacity 32:8; 64 in all
 * range:  sector 0:8, sectors 8:8
 * </pre>
 */
record BlockCommands(Libc libc, Claim claim, int descriptor) implements Commands {
  private static final long BLKREPORTZONE = 0xC0101282L;
  private static final long BLKRESETZONE = 0x40101283L;
  private static final long BLKFINISHZONE = 0x40101288L;
  private static final int HEADER = 16;
  private static final int ENTRY = 64;
  private static final int HAS_CAPACITY = 1;

  @Override
  public List<Zone> report(long position, int room, Pointer scratch) throws Failure {
    scratch.putLongLong(0, position / SECTOR);
    scratch.putInt(8, room);
    scratch.putInt(12, 0);
    Failure.check(libc.ioctl(descriptor, BLKREPORTZONE, scratch));
    int count = Math.min(scratch.getInt(8), room);
    boolean hasCapacity = (scratch.getInt(12) & HAS_CAPACITY) != 0;
    List<Zone> zones = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long at = HEADER + (long) i * ENTRY;
      long length = scratch.getLongLong(at + 8);
      zones.add(
          Zone.decode(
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
  public long read(long position, Pointer buffer, int length) throws Failure {
    return Failure.check(libc.pread(descriptor, buffer, length, position));
  }

  @Override
  public long write(long position, Pointer buffer, int length) throws Failure {
    return Failure.check(libc.pwrite(descriptor, buffer, length, position));
  }

  @Override
  public void finish(Zone zone) throws Failure {
    manage(BLKFINISHZONE, zone);
  }

  @Override
  public void reset(Zone zone) throws Failure {
    manage(BLKRESETZONE, zone);
  }

  /** A range covers the zone's length, not its capacity. */
  private void manage(long request, Zone zone) throws Failure {
    long[] range = {zone.start() / SECTOR, zone.length() / SECTOR};
    Failure.check(libc.ioctl(descriptor, request, range));
  }

  @Override
  public void flush() throws Failure {
    Failure.check(libc.fdatasync(descriptor));
  }

  @Override
  public void close() {
    claim.release();
  }
}
