package dev.tegula.zoned.drive;

import static dev.tegula.zoned.drive.DriveCommands.SECTOR;

import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.device.ZoneReport.Condition;

/** A zone's position and size on its device, in bytes, and its state. */
record ZoneDescriptor(long start, long length, ZoneReport report) {
  private static final int CONVENTIONAL = 1;
  private static final int SEQUENTIAL_REQUIRED = 2;
  private static final int SEQUENTIAL_PREFERRED = 3;
  private static final int SEQUENTIAL_OR_BEFORE = 4;
  private static final int GAP = 5;

  /**
   * Decodes a native zone report. Positions and sizes are in sectors. The type and state are the
   * ZBC standard's codes, which Linux and libzbc both use.
   */
  static ZoneDescriptor decode(
      long start, long length, long capacity, long pointer, int type, int state) {
    Condition condition = condition(type, state);
    // The write pointer is valid only in an active zone. Drives report arbitrary values for others.
    long readable =
        switch (condition) {
          case ACTIVE -> Math.max(0, Math.min(pointer - start, capacity));
          case FULL, READ_ONLY -> capacity;
          case CONVENTIONAL, EMPTY, OFFLINE -> 0;
        };
    return new ZoneDescriptor(
        start * SECTOR,
        length * SECTOR,
        new ZoneReport(condition, type == GAP ? 0 : capacity * SECTOR, readable * SECTOR));
  }

  private static Condition condition(int type, int state) {
    return switch (type) {
      case CONVENTIONAL, SEQUENTIAL_OR_BEFORE -> Condition.CONVENTIONAL;
      case SEQUENTIAL_REQUIRED, SEQUENTIAL_PREFERRED ->
          switch (state) {
            case 1 -> Condition.EMPTY;
            case 2, 3, 4 -> Condition.ACTIVE; // Implicitly open, explicitly open, closed.
            case 13 -> Condition.READ_ONLY;
            case 14 -> Condition.FULL;
            default -> Condition.OFFLINE; // Includes inactive zones and unknown codes.
          };
      default -> Condition.OFFLINE;
    };
  }

  long end() {
    return start + length;
  }

  /** Returns this sequential zone with its pointer moved. */
  ZoneDescriptor at(long pointer) {
    return new ZoneDescriptor(start, length, ZoneReport.sequential(report.capacity(), pointer));
  }
}
