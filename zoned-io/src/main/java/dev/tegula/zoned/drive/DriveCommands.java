package dev.tegula.zoned.drive;

import java.util.List;
import jnr.ffi.Pointer;

/**
 * One way of talking to an open drive. Positions count bytes from the start of the device. Nothing
 * is checked or retried here, and any threads may call at once until it is closed.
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

  /** Empties the drive's write cache, for all zones. */
  void flush() throws ErrnoException;

  /** Releases everything, even if it fails. It must not be called twice. */
  void close() throws ErrnoException;
}
