package dev.tegula.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** Parses and prints keys and values, as text, as text with escapes, or as hexadecimal. */
final class ByteFormat {
  /** An escaped byte, one or two backslashes, or text without any. */
  private static final Pattern PIECE = Pattern.compile("\\\\x(\\p{XDigit}{2})|\\\\{1,2}|[^\\\\]+");

  @Option(names = "--hex", description = "Keys and values are in hexadecimal.")
  boolean hex;

  @Option(
      names = "--escaped",
      description =
          "Keys and values are escaped as scan prints them, with \\xNN for a byte and \\\\ for a backslash.")
  boolean escaped;

  byte[] parse(String text, String label) {
    if (hex && escaped) {
      throw CommandException.usage("Give --hex or --escaped, but not both.");
    }
    if (hex) {
      if (!text.matches("\\p{XDigit}*") || text.length() % 2 != 0) {
        throw CommandException.usage(
            "With --hex, " + label + " must be pairs of hexadecimal digits.");
      }
      return HexFormat.of().parseHex(text);
    }
    // The JVM substitutes U+FFFD for argument bytes that the locale cannot decode.
    if (text.indexOf('\uFFFD') >= 0) {
      throw CommandException.usage(
          label + " is not text in this locale. Set LC_ALL=C.UTF-8, or use --hex.");
    }
    return escaped ? unescape(text, label) : text.getBytes(UTF_8);
  }

  private static byte[] unescape(String text, String label) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (Matcher piece = PIECE.matcher(text); piece.find(); ) {
      if (piece.group().equals("\\")) {
        throw CommandException.usage(
            "With --escaped, a backslash in " + label + " must start \\xNN or be doubled.");
      }
      bytes.writeBytes(
          piece.group(1) != null
              ? HexFormat.of().parseHex(piece.group(1))
              : piece.group().replace("\\\\", "\\").getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  String show(byte[] bytes) {
    return hex ? HexFormat.of().formatHex(bytes) : Printable.of(bytes);
  }
}
