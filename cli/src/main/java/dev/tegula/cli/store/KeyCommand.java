package dev.tegula.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.cli.common.Failure;
import java.util.HexFormat;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command on one key. */
abstract class KeyCommand extends StoreCommand {
  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description = "The key, as UTF-8. Put -- before one that starts with a dash.")
  private String key = "";

  @Option(names = "--hex", description = "Keys and values are in hexadecimal.")
  boolean hex;

  final byte[] key() {
    return bytes(key, "KEY");
  }

  final byte[] bytes(String text, String label) {
    if (hex) {
      if (!text.matches("\\p{XDigit}*") || text.length() % 2 != 0) {
        throw Failure.usage("With --hex, " + label + " must be pairs of hexadecimal digits.");
      }
      return HexFormat.of().parseHex(text);
    }
    // The JVM puts this in place of bytes that the locale cannot decode.
    if (text.indexOf('\uFFFD') >= 0) {
      throw Failure.usage(label + " is not text in this locale. Set LC_ALL=C.UTF-8, or use --hex.");
    }
    return text.getBytes(UTF_8);
  }
}
