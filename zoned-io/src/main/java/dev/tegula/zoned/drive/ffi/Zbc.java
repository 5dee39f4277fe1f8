package dev.tegula.zoned.drive.ffi;

import jnr.ffi.Pointer;

/**
 * What libzbc 5 and 6 have in common. Positions and counts are sectors of 512 bytes, and a failure
 * returns a negated errno. Arrays receive results.
 */
@SuppressWarnings("exports") // Only jnr-ffi uses it from outside.
public interface Zbc {
  void zbc_set_log_level(String level);

  int zbc_open(String path, int flags, long[] handle);

  int zbc_close(long handle);

  void zbc_get_device_info(long handle, byte[] info);

  int zbc_report_zones(long handle, long sector, int filter, Pointer zones, int[] count);

  int zbc_zone_operation(long handle, long sector, int operation, int flags);

  long zbc_pread(long handle, Pointer buffer, long count, long sector);

  long zbc_pwrite(long handle, Pointer buffer, long count, long sector);

  int zbc_flush(long handle);

  void zbc_errno(long handle, int[] sense);
}
