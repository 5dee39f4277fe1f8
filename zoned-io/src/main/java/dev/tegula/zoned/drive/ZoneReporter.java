package dev.tegula.zoned.drive;

import java.util.ArrayList;
import java.util.List;
import jnr.ffi.Pointer;

/** Reads zone reports from a drive, and checks that the zones are valid and contiguous. */
final class ZoneReporter {
  /** The most zones to request in one report. At 64 bytes each, they fill a quarter of a buffer. */
  static final int PAGE = 4096;

  private ZoneReporter() {}

  static List<ZoneDescriptor> all(DriveCommands commands, AlignedBufferPool buffers, long size)
      throws ErrnoException {
    List<ZoneDescriptor> zones = new ArrayList<>();
    long position = 0;
    while (position < size) {
      zones.addAll(page(commands, buffers, position, PAGE));
      position = zones.get(zones.size() - 1).end();
    }
    return zones;
  }

  static ZoneDescriptor one(DriveCommands commands, AlignedBufferPool buffers, long start)
      throws ErrnoException {
    return page(commands, buffers, start, 1).get(0);
  }

  private static List<ZoneDescriptor> page(
      DriveCommands commands, AlignedBufferPool buffers, long start, int room)
      throws ErrnoException {
    List<ZoneDescriptor> zones;
    Pointer scratch = buffers.take();
    try {
      zones = NativeCall.uninterrupted(() -> commands.report(start, room, scratch));
    } finally {
      buffers.give(scratch);
    }
    if (zones.isEmpty()) {
      throw invalidReport(start);
    }
    long position = start;
    for (ZoneDescriptor zone : zones) {
      if (zone.start() != position
          || zone.length() <= 0
          || zone.report().capacity() > zone.length()) {
        throw invalidReport(position);
      }
      position = zone.end();
    }
    return zones;
  }

  private static ErrnoException invalidReport(long position) {
    return new ErrnoException(
        ErrnoException.EIO,
        "the drive reports no valid zone at byte " + position + ". Check it with blkzone report");
  }
}
