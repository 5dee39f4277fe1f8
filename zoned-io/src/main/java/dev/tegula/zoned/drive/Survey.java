package dev.tegula.zoned.drive;

import java.util.ArrayList;
import java.util.List;
import jnr.ffi.Pointer;

/** Asks a drive about its zones, and checks that the answers fit together. */
final class Survey {
  /** Zones in one report. At 64 bytes each, they fit a buffer with room to spare. */
  static final int PAGE = 4096;

  private Survey() {}

  static List<Zone> all(Commands commands, Buffers buffers, long size) throws Failure {
    List<Zone> zones = new ArrayList<>();
    long position = 0;
    while (position < size) {
      zones.addAll(page(commands, buffers, position, PAGE));
      position = zones.get(zones.size() - 1).end();
    }
    return zones;
  }

  static Zone one(Commands commands, Buffers buffers, long start) throws Failure {
    return page(commands, buffers, start, 1).get(0);
  }

  private static List<Zone> page(Commands commands, Buffers buffers, long start, int room)
      throws Failure {
    List<Zone> zones;
    Pointer scratch = buffers.take();
    try {
      zones = Call.uninterrupted(() -> commands.report(start, room, scratch));
    } finally {
      buffers.give(scratch);
    }
    if (zones.isEmpty()) {
      throw nonsense(start);
    }
    long position = start;
    for (Zone zone : zones) {
      if (zone.start() != position
          || zone.length() <= 0
          || zone.report().capacity() > zone.length()) {
        throw nonsense(position);
      }
      position = zone.end();
    }
    return zones;
  }

  private static Failure nonsense(long position) {
    return new Failure(
        Failure.EIO,
        "the drive reports no valid zone at byte " + position + ". Check it with blkzone report");
  }
}
