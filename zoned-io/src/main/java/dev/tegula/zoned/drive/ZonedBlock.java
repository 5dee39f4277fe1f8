package dev.tegula.zoned.drive;

import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.drive.ffi.Libc;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Drives SMR disks and NVMe ZNS namespaces through Linux's zone ioctls and direct I/O. */
public final class ZonedBlock {
  private ZonedBlock() {}

  /** Returns whether the path leads to a block device, zoned or not. It loads no native code. */
  public static boolean recognizes(Path path) {
    return DeviceNode.is(path, DeviceNode.Kind.BLOCK);
  }

  /**
   * Opens a zoned block device exclusively, and changes nothing on it.
   *
   * @throws StoreLockedException if it is mounted or in use
   * @throws StoreException if it cannot be used for another reason
   */
  public static ZoneDevice open(Path device) {
    return open(device, HostSystem.current(), NativeLibraries::libc);
  }

  static ZoneDevice open(Path device, HostSystem host, Supplier<Libc> loader) {
    DeviceNode node = host.node(device);
    if (node.kind() == DeviceNode.Kind.SCSI_GENERIC) {
      throw HostSystem.openError(
          device, "it is a SCSI generic node. Name the disk's block node, or use storage=libzbc");
    }
    if (node.kind() != DeviceNode.Kind.BLOCK) {
      throw HostSystem.openError(
          device,
          "it is not a block device. Name a zoned drive, or use storage=emulated-zones with a"
              + " directory");
    }
    SysfsDisk disk = SysfsDisk.of(host, device, node);
    disk.checkWholeAndWritable();
    disk.checkZoned();
    Libc libc = loader.get();
    DeviceLock lock = new DeviceLock(libc);
    Drive drive = null;
    try {
      int descriptor = lock.block(device, DeviceLock.O_RDWR | host.direct());
      DriveCommands commands = new BlockCommands(libc, lock, descriptor);
      drive = Drive.open(device.toString(), commands, disk.limits(), libc);
      return drive;
    } catch (ErrnoException e) {
      throw DeviceLock.openError(device, e);
    } finally {
      if (drive == null) {
        lock.release();
      }
    }
  }
}
