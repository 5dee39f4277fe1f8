package dev.tegula.cli.ycsb;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the output of the YCSB client and its binding, to find progress and the cause of a
 * failure.
 */
final class ClientLog {
  private static final int MOST_LINES = 12;
  private static final Pattern STATUS = Pattern.compile(" (\\d+) sec: (\\d+) operations; ");
  private static final Pattern NOISE =
      Pattern.compile(
          "\\s*$|\\s+at |\\s+\\.\\.\\. \\d+ more|Command line:|YCSB Client|Loading workload"
              + "|Starting test|DBWrapper:|Error inserting, not| \\(might take");

  private final Set<String> latest = new LinkedHashSet<>();

  /**
   * Consumes one line. If it is a status line after second 0, returns the number of operations
   * done.
   */
  OptionalLong accept(String line) {
    Matcher status = STATUS.matcher(line);
    if (status.find()) {
      boolean started = !status.group(1).equals("0");
      return started ? OptionalLong.of(Long.parseLong(status.group(2))) : OptionalLong.empty();
    }
    if (!NOISE.matcher(line).lookingAt() && latest.add(line) && latest.size() > MOST_LINES) {
      latest.remove(latest.iterator().next());
    }
    return OptionalLong.empty();
  }

  /**
   * Returns the last 12 distinct lines that were not routine output, each on a new, indented line.
   */
  String excerpt() {
    return latest.stream().map(line -> System.lineSeparator() + "  " + line).collect(joining());
  }
}
