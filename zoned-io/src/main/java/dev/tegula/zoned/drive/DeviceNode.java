package dev.tegula.zoned.drive;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * The type and number of the device at a path, found without opening it.
 *
 * @param number the major and minor numbers in sysfs's form, such as {@code 8:16}
 */
record DeviceNode(Kind kind, String number) {
  private static final int TYPE = 0xF000;
  private static final int BLOCK_TYPE = 0x6000;
  private static final int CHARACTER_TYPE = 0x2000;
  private static final int SCSI_GENERIC_MAJOR = 21;

  enum Kind {
    BLOCK,
    SCSI_GENERIC,
    OTHER
  }

  static DeviceNode of(Path path) throws IOException {
    Map<String, Object> status = Files.readAttributes(path, "unix:mode,rdev");
    return decode(
        (Integer) requireNonNull(status.get("mode")), (Long) requireNonNull(status.get("rdev")));
  }

  static DeviceNode decode(int mode, long device) {
    // In Linux's dev_t, bits 8 to 19 are the major number. Bits 0 to 7 and 20 to 31 are the minor.
    long major = (device >> 8) & 0xFFF;
    long minor = (device & 0xFF) | ((device >> 12) & 0xFFF00);
    Kind kind =
        switch (mode & TYPE) {
          case BLOCK_TYPE -> Kind.BLOCK;
          case CHARACTER_TYPE -> major == SCSI_GENERIC_MAJOR ? Kind.SCSI_GENERIC : Kind.OTHER;
          default -> Kind.OTHER;
        };
    return new DeviceNode(kind, major + ":" + minor);
  }

  static boolean is(Path path, Kind kind) {
    try {
      return of(path).kind() == kind;
    } catch (IOException | RuntimeException e) {
      return false; // It is missing, or its file system has no device nodes.
    }
  }
}
