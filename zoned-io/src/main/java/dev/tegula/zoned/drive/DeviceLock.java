package dev.tegula.zoned.drive;

import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.zoned.drive.ffi.Libc;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The descriptors that keep a drive to one store. The kernel enforces it, so it holds for any
 * spelling of the path, in this process and others, and ends with the process.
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

  /** Opens a block node as a mount would, excluding mounts and other claims. */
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
   * Claims a SCSI generic node. Holding O_EXCL on one makes other opens wait for ever, libzbc's
   * included. So that only shows that nobody has the node open, and a lock takes its place.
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

  /** Linux frees a descriptor even if closing fails, and direct I/O leaves nothing to write. */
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
