package dev.tegula.zoned.drive;

/** Work that makes native calls. */
interface NativeCall<T> {
  T run() throws ErrnoException;

  /** Runs a call that is safe to repeat, until no signal interrupts it. */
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
