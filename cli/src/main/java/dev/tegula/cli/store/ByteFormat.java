package dev.tegula.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import java.util.HexFormat;
import picocli.CommandLine.Option;

/** Parses and prints keys and values, as text or with {@code --hex} as hexadecimal. */
final class ByteFormat {
  @Option(names = "--hex", description = "Keys and values are in hexadecimal.")
  boolean hex;

  byte[] parse(String text, String label) {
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
    return text.getBytes(UTF_8);
  }

  String show(byte[] bytes) {
    return hex ? HexFormat.of().formatHex(bytes) : Printable.of(bytes);
  }
}
