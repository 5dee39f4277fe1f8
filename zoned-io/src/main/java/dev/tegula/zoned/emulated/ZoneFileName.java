package dev.tegula.zoned.emulated;

import com.google.common.base.Strings;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a zone's file, such as {@code zone-00002.17}. A zone gets a new file after each
 * reset, so that readers can keep the old one mapped.
 *
 * @param generation a number that is higher than that of any earlier file
 */
record ZoneFileName(int zone, long generation) {
  private static final Pattern FORM = Pattern.compile("zone-(\\d{5,9})\\.(\\d{1,18})(\\.full)?");

  /** Reads the name of a zone's file, or of its marker. */
  static Optional<ZoneFileName> parse(String name) {
    Matcher parts = FORM.matcher(name);
    return parts.matches()
        ? Optional.of(
            new ZoneFileName(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2))))
        : Optional.empty();
  }

  String data() {
    return "zone-" + Strings.padStart(Integer.toString(zone), 5, '0') + "." + generation;
  }

  /** Returns the name of the empty file that marks the zone as finished. */
  String marker() {
    return data() + ".full";
  }
}
