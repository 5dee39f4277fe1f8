package dev.tegula.internal.util;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.LongMath;
import java.util.Collection;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for option values. Each refusal is a sentence that says what would be valid. */
public final class OptionParsers {
  private static final String UNITS = "KMGTP";
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,18})\\s*(?:([KMGTP])(?:I?B)?|B)?", Pattern.CASE_INSENSITIVE);

  private static final Pattern TIME =
      Pattern.compile("(\\d{1,12}(?=\\s*ms)|\\d{1,9})\\s*(ms|[smhd])", Pattern.CASE_INSENSITIVE);

  private OptionParsers() {}

  public static long size(String text, long min, long max) {
    Matcher size = SIZE.matcher(text);
    checkArgument(size.matches(), "Give a size such as 1048576, 1M, 1MB or 1 MiB.");
    String unit = size.group(2);
    int power = unit == null ? 0 : 1 + UNITS.indexOf(unit.toUpperCase(Locale.ROOT));
    long bytes = LongMath.saturatedMultiply(Long.parseLong(size.group(1)), 1L << (10 * power));
    checkArgument(
        min <= bytes && bytes <= max, "Give a size from %s to %s.", sizeText(min), sizeText(max));
    return bytes;
  }

  public static long millis(String text) {
    Matcher time = TIME.matcher(text);
    checkArgument(
        time.matches() && Long.parseLong(time.group(1)) > 0,
        "Give a time such as 100ms, 5s, 10m, 12h or 7d.");
    TimeUnit unit =
        switch (time.group(2).toLowerCase(Locale.ROOT)) {
          case "s" -> TimeUnit.SECONDS;
          case "m" -> TimeUnit.MINUTES;
          case "h" -> TimeUnit.HOURS;
          case "d" -> TimeUnit.DAYS;
          default -> TimeUnit.MILLISECONDS;
        };
    long millis = unit.toMillis(Long.parseLong(time.group(1)));
    checkArgument(millis < 1_000_000_000_000L, "Give a time of under 31 years.");
    return millis;
  }

  public static int count(String text, int min, int max) {
    long count = text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MIN_VALUE;
    checkArgument(min <= count && count <= max, "Give a whole number from %s to %s.", min, max);
    return (int) count;
  }

  public static String choice(String text, Collection<String> choices) {
    String word = text.toLowerCase(Locale.ROOT);
    if (!choices.contains(word)) {
      throw new IllegalArgumentException(
          Spelling.suggest(word, choices) + "The choices are: " + String.join(", ", choices) + ".");
    }
    return word;
  }

  private static String sizeText(long bytes) {
    int power = Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.length());
    return bytes == 0 || power == 0
        ? Long.toString(bytes)
        : (bytes >> (10 * power)) + " " + UNITS.charAt(power - 1) + "iB";
  }
}
