package dev.tegula.cli.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Utf8;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Makes any bytes safe to show on a terminal. */
public final class Printable {
  private static final Pattern RAW_IN_JSON = Pattern.compile("[\\x7F-\\x9F]");

  private Printable() {}

  /**
   * Returns the bytes as text. Control characters become {@code \xNN}, as do all non-ASCII bytes if
   * the input is not valid UTF-8. A backslash is doubled, so different inputs never look the same.
   */
  public static String of(byte[] bytes) {
    boolean wellFormed = Utf8.isWellFormed(bytes);
    StringBuilder text = new StringBuilder();
    new String(bytes, wellFormed ? UTF_8 : ISO_8859_1)
        .codePoints()
        .forEach(
            point -> {
              if (!wellFormed && point > 0x7F) {
                text.append("\\x").append(HexFormat.of().toHexDigits((byte) point));
              } else {
                append(point, point == '\\' ? "\\" : "", text);
              }
            });
    return text.toString();
  }

  /** Returns a message with its control characters escaped, except for line breaks. */
  public static String message(String message) {
    return message.lines().map(Printable::line).collect(joining(System.lineSeparator()));
  }

  /** Returns text with all its control characters escaped, so that it stays on one line. */
  public static String line(String line) {
    StringBuilder text = new StringBuilder();
    line.codePoints().forEach(point -> append(point, "", text));
    return text.toString();
  }

  /** Returns equivalent JSON, with the control characters escaped that Gson leaves as they are. */
  public static String json(String json) {
    return RAW_IN_JSON
        .matcher(json)
        .replaceAll(found -> "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0)));
  }

  private static void append(int point, String prefix, StringBuilder text) {
    if (Character.isISOControl(point)) {
      text.append(
          HexFormat.of().withPrefix("\\x").formatHex(Character.toString(point).getBytes(UTF_8)));
    } else {
      text.append(prefix).appendCodePoint(point);
    }
  }

  /**
   * Returns whether standard output is a terminal. {@code System.console()} also requires standard
   * input to be one, so it is only the fallback where there is no {@code /proc}.
   */
  @SuppressWarnings("SystemConsoleNull") // A false positive only causes needless escaping.
  public static boolean isTerminal() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/1"))
          .toString()
          .matches("/dev/(pts/|tty|console).*");
    } catch (IOException | UnsupportedOperationException e) {
      return System.console() != null;
    }
  }
}
