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
    return Node.is(path, Node.Kind.BLOCK);
  }

  /**
   * Opens a zoned block device exclusively, and changes nothing on it.
   *
   * @throws StoreLockedException if it is mounted or in use
   * @throws StoreException if it cannot be used for another reason
   */
  public static ZoneDevice open(Path device) {
    return open(device, Host.current(), Libraries::libc);
  }

  static ZoneDevice open(Path device, Host host, Supplier<Libc> loader) {
    Node node = host.node(device);
    if (node.kind() == Node.Kind.SCSI_GENERIC) {
      throw Host.refusal(
          device, "it is a SCSI generic node. Name the disk's block node, or use storage=libzbc");
    }
    if (node.kind() != Node.Kind.BLOCK) {
      throw Host.refusal(
          device,
          "it is not a block device. Name a zoned drive, or use storage=emulated-zones with a"
              + " directory");
    }
    Disk disk = Disk.of(host, device, node);
    disk.checkWholeAndWritable();
    disk.checkZoned();
    Libc libc = loader.get();
    Claim claim = new Claim(libc);
    Drive drive = null;
    try {
      int descriptor = claim.block(device, Claim.O_RDWR | host.direct());
      Commands commands = new BlockCommands(libc, claim, descriptor);
      drive = Drive.open(device.toString(), commands, disk.limits(), libc);
      return drive;
    } catch (Failure e) {
      throw Claim.refusal(device, e);
    } finally {
      if (drive == null) {
        claim.release();
      }
    }
  }
}
