package dev.tegula.zoned.drive;

import java.util.List;
import jnr.ffi.Pointer;

/**
 * The raw commands of an open drive, as one back end provides them. Positions count bytes from the
 * start of the device. Implementations neither validate nor retry, and are thread-safe until
 * closed.
 */
interface DriveCommands {
  /** The unit of positions in both native interfaces, whatever the block size. */
  int SECTOR = 512;

  /** Returns at most {@code room} zones, from the one that contains the position. */
  List<ZoneDescriptor> report(long position, int room, Pointer scratch) throws ErrnoException;

  /** Returns the bytes read, which may be fewer than asked. */
  long read(long position, Pointer buffer, int length) throws ErrnoException;

  /** Returns the bytes written, which may be fewer than asked. */
  long write(long position, Pointer buffer, int length) throws ErrnoException;

  void finish(ZoneDescriptor zone) throws ErrnoException;

  void reset(ZoneDescriptor zone) throws ErrnoException;

  /** Flushes the drive's volatile write cache, for all zones. */
  void flush() throws ErrnoException;

  /** Releases everything, even if it fails. It must not be called twice. */
  void close() throws ErrnoException;
}
