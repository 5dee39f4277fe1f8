package dev.tegula.zoned.drive;

import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.drive.ffi.Libc;
import dev.tegula.zoned.drive.ffi.Zbc;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Drives SMR disks through libzbc 5 or 6, which can work without the kernel's zone support. */
public final class Libzbc {
  private Libzbc() {}

  /** Returns whether the path leads to a SCSI generic node. It loads no native code. */
  public static boolean recognizes(Path path) {
    return DeviceNode.is(path, DeviceNode.Kind.SCSI_GENERIC)
        && HostSystem.current().system().equals("Linux");
  }

  /**
   * Opens a disk exclusively, by its SCSI generic node or its block node, and changes nothing on
   * it.
   *
   * @param library the path of libzbc, or empty to search for version 6 and then 5
   * @throws StoreLockedException if it is mounted or in use
   * @throws StoreException if it cannot be used for another reason
   */
  public static ZoneDevice open(Path device, String library) {
    return open(
        device, HostSystem.current(), NativeLibraries::libc, () -> NativeLibraries.zbc(library));
  }

  static ZoneDevice open(Path device, HostSystem host, Supplier<Libc> libc, Supplier<Zbc> zbc) {
    DeviceNode node = host.node(device);
    if (node.kind() == DeviceNode.Kind.OTHER) {
      throw HostSystem.openError(
          device,
          "it is neither a SCSI generic node nor a block device. Name a zoned drive, or use"
              + " storage=emulated-zones with a directory");
    }
    return new Opening(device, host, node, libc.get(), zbc.get()).open();
  }

  private record Opening(Path device, HostSystem host, DeviceNode node, Libc libc, Zbc zbc) {
    /** Locks and opens the drive. libzbc ignores O_EXCL, so the lock needs its own descriptors. */
    Drive open() {
      DeviceLock lock = new DeviceLock(libc);
      Drive drive = null;
      try {
        drive = node.kind() == DeviceNode.Kind.BLOCK ? block(lock) : generic(lock);
        return drive;
      } catch (ErrnoException e) {
        throw DeviceLock.openError(device, e);
      } finally {
        if (drive == null) {
          lock.release();
        }
      }
    }

    private Drive generic(DeviceLock lock) throws ErrnoException {
      SysfsDisk.behind(host, device, node)
          .ifPresent(disk -> lock.block(disk.node(), DeviceLock.O_RDONLY));
      lock.generic(device);
      ZbcCommands commands = ZbcCommands.open(zbc, lock, device, DeviceLock.O_RDWR);
      return start(commands, commands::limits);
    }

    private Drive block(DeviceLock lock) throws ErrnoException {
      SysfsDisk disk = SysfsDisk.of(host, device, node);
      disk.checkWholeAndWritable();
      DriveCommands kernel = new BlockCommands(libc, lock, lock.block(device, DeviceLock.O_RDONLY));
      ZbcCommands commands = ZbcCommands.open(zbc, lock, device, DeviceLock.O_RDWR | host.direct());
      return start(
          commands,
          () -> {
            DriveLimits own = commands.limits();
            if (!commands.usesBlockLayer()) {
              return own;
            }
            checkCapacities(kernel, own.size());
            DriveLimits queue = disk.limits();
            long maxWrite = Math.min(own.maxWrite(), queue.maxWrite());
            return new DriveLimits(own.size(), own.blockSize(), queue.maxActive(), maxWrite);
          });
    }

    /**
     * Rejects a drive whose zone capacity is less than its zone size. libzbc does not report
     * capacity, so this asks the kernel.
     */
    private void checkCapacities(DriveCommands kernel, long size) throws ErrnoException {
      try (AlignedBufferPool buffers = new AlignedBufferPool(libc)) {
        if (ZoneReporter.all(kernel, buffers, size).stream()
            .anyMatch(zone -> zone.report().capacity() < zone.length())) {
          throw HostSystem.openError(
              device,
              "its zones hold less than they span, as is usual with ZNS, and libzbc does not know"
                  + " zone capacity. Use storage=zoned-block");
        }
      }
    }

    private Drive start(ZbcCommands commands, NativeCall<DriveLimits> limits)
        throws ErrnoException {
      try {
        if (!commands.isZoned()) {
          throw HostSystem.openError(
              device, "it is not zoned. Name a host-managed or host-aware drive");
        }
        return Drive.open(device.toString(), commands, limits.run(), libc);
      } catch (ErrnoException | RuntimeException | Error e) {
        try {
          commands.close();
        } catch (ErrnoException second) {
          e.addSuppressed(second);
        }
        throw e;
      }
    }
  }
}
