package dev.tegula.cli.bench.papers;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The reads that a drive has completed, for all processes, as Linux counts them. */
record DeviceReads(long count, long bytes) {
  private static final int SECTOR = 512;

  /** Returns the counters of the drive that holds a directory, or empty if they are unavailable. */
  static Optional<DeviceReads> under(Path directory) {
    try {
      long device = (Long) Files.getAttribute(directory, "unix:dev");
      long major = device >>> 8 & 0xFFF;
      long minor = (device & 0xFF) | (device >>> 12 & 0xFFF00);
      String line = Files.readString(Path.of("/sys/dev/block", major + ":" + minor, "stat"));
      List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(line);
      return Optional.of(
          new DeviceReads(Long.parseLong(fields.get(0)), SECTOR * Long.parseLong(fields.get(2))));
    } catch (IOException | UnsupportedOperationException e) {
      return Optional.empty();
    }
  }

  DeviceReads minus(DeviceReads earlier) {
    return new DeviceReads(count - earlier.count, bytes - earlier.bytes);
  }
}
