package dev.tegula.zoned.drive;

/** Work that makes native calls. */
interface NativeCall<T> {
  T run() throws ErrnoException;

  /** Runs an idempotent call, retrying while it fails with EINTR. */
  static <T> T uninterrupted(NativeCall<T> call) throws ErrnoException {
    while (true) {
      try {
        return call.run();
      } catch (ErrnoException e) {
        if (e.errno() != ErrnoException.EINTR) {
          throw e;
        }
      }
    }
  }
}
