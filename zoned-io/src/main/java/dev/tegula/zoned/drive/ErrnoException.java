package dev.tegula.zoned.drive;

import jnr.ffi.Runtime;

/** A native call failed. The message gives the cause and, where there is one, the remedy. */
final class ErrnoException extends Exception {
  private static final long serialVersionUID = 1;

  static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int EINTR = 4;
  static final int EIO = 5;
  static final int ENXIO = 6;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int EACCES = 13;
  static final int EBUSY = 16;
  static final int ENODEV = 19;
  static final int EINVAL = 22;
  static final int EMFILE = 24;
  static final int ENOTTY = 25;
  static final int ENOSPC = 28;
  static final int EROFS = 30;
  static final int EOVERFLOW = 75;
  static final int EOPNOTSUPP = 95;
  static final int ETOOMANYREFS = 109;
  static final int ETIMEDOUT = 110;
  static final int EREMOTEIO = 121;

  private final int errno;

  ErrnoException(int errno) {
    this(errno, explain(errno));
  }

  ErrnoException(int errno, String explanation) {
    super(explanation + " (errno " + errno + ")");
    this.errno = errno;
  }

  /**
   * Returns an exception for this thread's errno, which is valid only right after a failed call.
   */
  static ErrnoException last() {
    return new ErrnoException(Runtime.getSystemRuntime().getLastError());
  }

  /** Returns the result of a C library call, or throws for errno if the result is negative. */
  static long check(long result) throws ErrnoException {
    if (result < 0) {
      throw last();
    }
    return result;
  }

  int errno() {
    return errno;
  }

  private static String explain(int errno) {
    return switch (errno) {
      case EPERM, EACCES ->
          "permission denied. Give this user read and write access to the device, usually through"
              + " the group disk. Some kernels and drives also need CAP_SYS_ADMIN or CAP_SYS_RAWIO";
      case ENOENT, ENXIO, ENODEV -> "there is no such device. Check that it is still attached";
      case EIO, EREMOTEIO ->
          "the drive failed or refused the command. See the kernel's log, and check that nothing"
              + " else has changed its zones, such as another back end";
      case ENOMEM -> "there is no native memory left";
      case EINVAL -> "the kernel rejected the request as invalid";
      case EMFILE -> "too many files are open. Raise the limit with ulimit -n";
      case ENOTTY, EOPNOTSUPP ->
          "the command is not supported. Use Linux 5.9 or later, with CONFIG_BLK_DEV_ZONED";
      case ENOSPC -> "the device ends before that. Check that it has not been resized";
      case EROFS -> "the device is read-only. Make it writable with blockdev --setrw";
      case EOVERFLOW -> "too many zones are active. Finish or reset one first";
      case ETOOMANYREFS ->
          "too many zones are open. Close those that another program left open, with blkzone close";
      case ETIMEDOUT -> "the drive did not answer in time. See the kernel's log";
      default -> "the system reported an error";
    };
  }
}
