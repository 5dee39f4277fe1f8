package dev.tegula.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.spi.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * The data of one store in the matrix, which is shaped like a service's.
 *
 * @param valueSize the size of every value, or {@link #MIXED}
 * @param bytes the size of all keys and values
 * @param seconds how long each workload that mostly reads goes on
 * @param readFirst the seconds of reads before gets and scans are timed alone, or zero not to
 */
record Scenario(String name, Keys keys, int valueSize, long bytes, int seconds, int readFirst)
    implements Work {
  /** Documents of 256 bytes to 16 KiB, each with two small index entries. */
  static final int MIXED = 0;

  /** How the key of each operation is chosen. */
  enum Keys {
    UNIFORM,
    ZIPFIAN,
    /** Puts append to 2,000 time series in turn, and reads are uniform. */
    SERIES
  }

  /** Reads a name such as {@code zipfian/100} or {@code uniform/mixed}. */
  static Scenario parse(String name, long bytes, int seconds, int readFirst) {
    List<String> parts = Splitter.on('/').trimResults().splitToList(name.toLowerCase(Locale.ROOT));
    checkArgument(
        parts.size() == 2,
        "--matrix takes KEYS/VALUES, as in zipfian/100 or uniform/mixed, and not '%s'.",
        name);
    String keys = Setting.choice("--matrix", "uniform", "zipfian", "series").parse(parts.get(0));
    long valueSize =
        parts.get(1).equals("mixed")
            ? MIXED
            : Setting.size("--matrix", 0, Long.BYTES, 16 << 20).parse(parts.get(1));
    return new Scenario(
        name.strip(),
        Keys.valueOf(keys.toUpperCase(Locale.ROOT)),
        (int) valueSize,
        bytes,
        seconds,
        readFirst);
  }

  @Override
  public List<WorkloadResult> run(Trial trial, Path directory) {
    return ServiceTrial.run(trial, this, directory);
  }
}
