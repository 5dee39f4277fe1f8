package dev.tegula.zoned.drive;

/** Work that makes native calls. */
interface Call<T> {
  T run() throws Failure;

  /** Runs a call that is safe to repeat, until no signal interrupts it. */
  static <T> T uninterrupted(Call<T> call) throws Failure {
    while (true) {
      try {
        return call.run();
      } catch (Failure e) {
        if (e.errno() != Failure.EINTR) {
          throw e;
        }
      }
    }
  }
}
