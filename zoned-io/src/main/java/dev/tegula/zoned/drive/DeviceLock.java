package dev.tegula.zoned.drive;

import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.zoned.drive.ffi.Libc;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An exclusive lock on a drive, held through open descriptors. The kernel enforces it, so it covers
 * every path to the drive, in this process and others, and is released if the process dies.
 */
final class DeviceLock {
  static final int O_RDONLY = 0;
  static final int O_RDWR = 2;
  private static final int O_EXCL = 0x80;
  private static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;
  private static final int LOCK_EX = 2;
  private static final int LOCK_NB = 4;

  private final Libc libc;
  private final List<Integer> descriptors = new ArrayList<>();

  DeviceLock(Libc libc) {
    this.libc = libc;
  }

  /**
   * Opens a block device with O_EXCL, which excludes mounts and other locks. Returns the
   * descriptor.
   */
  int block(Path node, int flags) {
    try {
      int descriptor = open(node, flags | O_EXCL);
      descriptors.add(descriptor);
      return descriptor;
    } catch (ErrnoException e) {
      throw openError(node, e);
    }
  }

  /**
   * Locks a SCSI generic node. Holding O_EXCL on one would block every other open indefinitely,
   * including libzbc's. So O_EXCL is used briefly, to check that nobody has the node open, and then
   * flock holds the lock.
   */
  void generic(Path node) {
    try {
      libc.close(open(node, O_RDWR | O_EXCL | O_NONBLOCK));
      int descriptor = open(node, O_RDWR | O_NONBLOCK);
      descriptors.add(descriptor);
      NativeCall.uninterrupted(
          () -> ErrnoException.check(libc.flock(descriptor, LOCK_EX | LOCK_NB)));
    } catch (ErrnoException e) {
      throw openError(node, e);
    }
  }

  private int open(Path node, int flags) throws ErrnoException {
    String path = node.toAbsolutePath().toString();
    return NativeCall.uninterrupted(
        () -> (int) ErrnoException.check(libc.open(path, flags | O_CLOEXEC)));
  }

  /**
   * Closes the descriptors, ignoring errors. Linux frees a descriptor even if close fails, and
   * direct I/O leaves no data to write back.
   */
  void release() {
    descriptors.forEach(libc::close);
    descriptors.clear();
  }

  static StoreException openError(Path node, ErrnoException cause) {
    if (cause.errno() == ErrnoException.EBUSY || cause.errno() == ErrnoException.EAGAIN) {
      return new StoreLockedException(
          node
              + " is in use: it is mounted, part of another device, or already open in this"
              + " process or another. Unmount it or close it there first.",
          cause);
    }
    return new StoreException("Could not open " + node + ": " + cause.getMessage() + ".", cause);
  }
}
