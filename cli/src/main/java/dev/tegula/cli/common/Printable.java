package dev.tegula.cli.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Utf8;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/** Makes any bytes safe to show on a terminal. */
public final class Printable {
  private Printable() {}

  /**
   * Returns UTF-8 text as it is, but each byte of anything else as {@code \xNN}, and a backslash as
   * two. So different bytes never look the same.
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

  /** Returns a message with any control characters spelled out, but for the ends of its lines. */
  public static String message(String message) {
    return message
        .lines()
        .map(
            line -> {
              StringBuilder text = new StringBuilder();
              line.codePoints().forEach(point -> append(point, "", text));
              return text;
            })
        .collect(joining(System.lineSeparator()));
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
   * Returns whether standard output is a terminal. Java asks that of input too, so Linux is asked
   * first.
   */
  @SuppressWarnings("SystemConsoleNull") // Where it is wrong, output is escaped that need not be.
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
