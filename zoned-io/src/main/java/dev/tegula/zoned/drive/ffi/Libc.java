package dev.tegula.zoned.drive.ffi;

import jnr.ffi.Pointer;
import jnr.ffi.annotations.In;
import org.jspecify.annotations.Nullable;

/**
 * The C library of 64-bit Linux. A failure returns -1 and sets errno.
 *
 * <p>Keep to five arguments: jnr-ffi garbles a sixth integer on x86-64.
 */
@SuppressWarnings("exports") // Only jnr-ffi uses it from outside.
public interface Libc {
  int open(String path, int flags);

  int close(int descriptor);

  int flock(int descriptor, int operation);

  int ioctl(int descriptor, long request, Pointer argument);

  int ioctl(int descriptor, long request, @In long[] argument);

  long pread(int descriptor, Pointer buffer, long count, long position);

  long pwrite(int descriptor, Pointer buffer, long count, long position);

  int fdatasync(int descriptor);

  @Nullable Pointer aligned_alloc(long alignment, long size);

  void free(Pointer memory);
}
