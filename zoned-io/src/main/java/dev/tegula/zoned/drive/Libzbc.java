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
    return Node.is(path, Node.Kind.SCSI_GENERIC) && Host.current().system().equals("Linux");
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
    return open(device, Host.current(), Libraries::libc, () -> Libraries.zbc(library));
  }

  static ZoneDevice open(Path device, Host host, Supplier<Libc> libc, Supplier<Zbc> zbc) {
    Node node = host.node(device);
    if (node.kind() == Node.Kind.OTHER) {
      throw Host.refusal(
          device,
          "it is neither a SCSI generic node nor a block device. Name a zoned drive, or use"
              + " storage=emulated-zones with a directory");
    }
    return new Opening(device, host, node, libc.get(), zbc.get()).open();
  }

  private record Opening(Path device, Host host, Node node, Libc libc, Zbc zbc) {
    /** libzbc drops O_EXCL, so the claim has descriptors of its own. */
    Drive open() {
      Claim claim = new Claim(libc);
      Drive drive = null;
      try {
        drive = node.kind() == Node.Kind.BLOCK ? block(claim) : generic(claim);
        return drive;
      } catch (Failure e) {
        throw Claim.refusal(device, e);
      } finally {
        if (drive == null) {
          claim.release();
        }
      }
    }

    private Drive generic(Claim claim) throws Failure {
      Disk.behind(host, device, node).ifPresent(disk -> claim.block(disk.node(), Claim.O_RDONLY));
      claim.generic(device);
      ZbcCommands commands = ZbcCommands.open(zbc, claim, device, Claim.O_RDWR);
      return start(commands, commands::limits);
    }

    private Drive block(Claim claim) throws Failure {
      Disk disk = Disk.of(host, device, node);
      disk.checkWholeAndWritable();
      Commands kernel = new BlockCommands(libc, claim, claim.block(device, Claim.O_RDONLY));
      ZbcCommands commands = ZbcCommands.open(zbc, claim, device, Claim.O_RDWR | host.direct());
      return start(
          commands,
          () -> {
            Limits own = commands.limits();
            if (!commands.usesBlockLayer()) {
              return own;
            }
            checkCapacities(kernel, own.size());
            Limits queue = disk.limits();
            long maxWrite = Math.min(own.maxWrite(), queue.maxWrite());
            return new Limits(own.size(), own.blockSize(), queue.maxActive(), maxWrite);
          });
    }

    /** libzbc cannot tell a zone's capacity from its size, so ask the kernel. */
    private void checkCapacities(Commands kernel, long size) throws Failure {
      try (Buffers buffers = new Buffers(libc)) {
        if (Survey.all(kernel, buffers, size).stream()
            .anyMatch(zone -> zone.report().capacity() < zone.length())) {
          throw Host.refusal(
              device,
              "its zones hold less than they span, as is usual with ZNS, and libzbc does not know"
                  + " zone capacity. Use storage=zoned-block");
        }
      }
    }

    private Drive start(ZbcCommands commands, Call<Limits> limits) throws Failure {
      try {
        if (!commands.isZoned()) {
          throw Host.refusal(device, "it is not zoned. Name a host-managed or host-aware drive");
        }
        return Drive.open(device.toString(), commands, limits.run(), libc);
      } catch (Failure | RuntimeException | Error e) {
        try {
          commands.close();
        } catch (Failure second) {
          e.addSuppressed(second);
        }
        throw e;
      }
    }
  }
}
