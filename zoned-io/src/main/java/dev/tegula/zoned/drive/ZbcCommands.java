package dev.tegula.zoned.drive;

import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.drive.ffi.Zbc;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import jnr.ffi.Pointer;

/**
 * Drive commands through a libzbc handle. The library's structures follow, with each field as
 * offset:size in bytes.
 *
 * <pre>
 * info: type 0:4, model 4:4, sectors 48:8, logical 56:4, physical 72:4, largest transfer 88:8
 * zone: length 0:8, start 8:8, pointer 16:8, type 24:1, condition 25:1; 32 in all
 * </pre>
 */
final class ZbcCommands implements DriveCommands {
  /** Open flags that allow the block, SCSI and ATA drivers, but not libzbc 5's emulator. */
  private static final int REAL_DRIVERS = 0x07000000;

  /**
   * The size of the device information buffer. libzbc 5 fills 112 bytes and 6.2 fills 120, and the
   * rest allows for later versions.
   */
  private static final int INFO = 512;

  private static final int BLOCK_DRIVER = 1;
  private static final int HOST_AWARE = 1;
  private static final int HOST_MANAGED = 2;
  private static final int ENTRY = 32;
  private static final int ALL_CONDITIONS = 0;
  private static final int RESET = 1;
  private static final int FINISH = 4;

  /** The SCSI generic driver's {@code SG_MAX_QUEUE}. It fails any further command with EDOM. */
  private static final int MAX_GENERIC_COMMANDS = 16;

  private final Semaphore slots;
  private final Zbc zbc;
  private final DeviceLock lock;
  private final long handle;
  private final ByteBuffer info;

  private ZbcCommands(Zbc zbc, DeviceLock lock, long handle) {
    this.zbc = zbc;
    this.lock = lock;
    this.handle = handle;
    byte[] bytes = new byte[INFO];
    zbc.zbc_get_device_info(handle, bytes);
    this.info = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    this.slots = new Semaphore(usesBlockLayer() ? Integer.MAX_VALUE : MAX_GENERIC_COMMANDS, true);
  }

  /**
   * Opens a handle. On success the result owns {@code lock}, and on failure the caller still does.
   */
  static ZbcCommands open(Zbc zbc, DeviceLock lock, Path device, int flags) throws ErrnoException {
    long[] handle = new long[1];
    int result;
    do {
      result = zbc.zbc_open(device.toAbsolutePath().toString(), flags | REAL_DRIVERS, handle);
    } while (result == -ErrnoException.EINTR);
    return switch (-result) {
      case 0 -> new ZbcCommands(zbc, lock, handle[0]);
      case ErrnoException.ENXIO,
          ErrnoException.ENODEV,
          ErrnoException.ENOTTY,
          ErrnoException.EINVAL ->
          throw new ErrnoException(
              -result,
              "libzbc finds no zoned SCSI or ATA disk there. Check lsblk --zoned, and use"
                  + " storage=zoned-block for NVMe and other zoned block devices");
      default -> throw new ErrnoException(-result);
    };
  }

  boolean isZoned() {
    return info.getInt(4) == HOST_MANAGED || info.getInt(4) == HOST_AWARE;
  }

  /**
   * Returns whether libzbc goes through the kernel's block layer, as version 5 prefers to.
   * Otherwise it sends commands straight to the drive.
   */
  boolean usesBlockLayer() {
    return info.getInt(0) == BLOCK_DRIVER;
  }

  /**
   * Limits writes to one transfer. libzbc would split a larger write, and on failure would not say
   * how much it had written.
   */
  DriveLimits limits() {
    return new DriveLimits(
        info.getLong(48) * SECTOR,
        Math.max(info.getInt(56), info.getInt(72)),
        ZoneDevice.UNLIMITED,
        info.getLong(88) * SECTOR);
  }

  @Override
  public List<ZoneDescriptor> report(long position, int room, Pointer scratch)
      throws ErrnoException {
    int[] count = {room};
    run(() -> zbc.zbc_report_zones(handle, position / SECTOR, ALL_CONDITIONS, scratch, count));
    List<ZoneDescriptor> zones = new ArrayList<>();
    for (int i = 0; i < Math.min(count[0], room); i++) {
      long at = (long) i * ENTRY;
      long length = scratch.getLongLong(at);
      zones.add(
          ZoneDescriptor.decode(
              scratch.getLongLong(at + 8),
              length,
              length,
              scratch.getLongLong(at + 16),
              scratch.getByte(at + 24),
              scratch.getByte(at + 25)));
    }
    return zones;
  }

  @Override
  public long read(long position, Pointer buffer, int length) throws ErrnoException {
    return run(() -> zbc.zbc_pread(handle, buffer, length / SECTOR, position / SECTOR)) * SECTOR;
  }

  @Override
  public long write(long position, Pointer buffer, int length) throws ErrnoException {
    return run(() -> zbc.zbc_pwrite(handle, buffer, length / SECTOR, position / SECTOR)) * SECTOR;
  }

  @Override
  public void finish(ZoneDescriptor zone) throws ErrnoException {
    run(() -> zbc.zbc_zone_operation(handle, zone.start() / SECTOR, FINISH, 0));
  }

  @Override
  public void reset(ZoneDescriptor zone) throws ErrnoException {
    run(() -> zbc.zbc_zone_operation(handle, zone.start() / SECTOR, RESET, 0));
  }

  @Override
  public void flush() throws ErrnoException {
    long result = inSlot(() -> zbc.zbc_flush(handle));
    if (result == -1 && usesBlockLayer()) {
      throw ErrnoException.last(); // Here -1 is fsync's return value, and not -EPERM.
    }
    check(result);
  }

  @Override
  public void close() throws ErrnoException {
    int result = zbc.zbc_close(handle);
    lock.release();
    if (result < 0) {
      throw new ErrnoException(-result);
    }
  }

  private long run(LongSupplier command) throws ErrnoException {
    return check(inSlot(command));
  }

  private long inSlot(LongSupplier command) {
    slots.acquireUninterruptibly();
    try {
      return command.getAsLong();
    } finally {
      slots.release();
    }
  }

  private long check(long result) throws ErrnoException {
    if (result >= 0) {
      return result;
    }
    // After any other error, this thread's sense data may belong to an earlier command.
    if (result == -ErrnoException.EIO && !usesBlockLayer()) {
      int[] sense = new int[2];
      zbc.zbc_errno(handle, sense);
      if (sense[0] != 0) {
        throw new ErrnoException(
            ErrnoException.EIO,
            ("the drive failed or refused the command, with sense key %X and code %04X. Check its"
                    + " health, and that nothing else has changed its zones")
                .formatted(sense[0], sense[1]));
      }
    }
    throw new ErrnoException((int) -result);
  }
}
