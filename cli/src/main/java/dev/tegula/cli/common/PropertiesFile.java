package dev.tegula.cli.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.glaforge.i18n.io.CharsetToolkit;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Reads Java properties files as editors save them: in any usual encoding, with stray spaces. */
public final class PropertiesFile {
  /**
   * The invisible characters that editors leave around text: whitespace and the byte order mark.
   */
  public static final CharMatcher PADDING = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

  private static final Pattern CONTINUED =
      Pattern.compile("(?s)(?!\\s*[#!]).*(?<!\\\\)(\\\\\\\\)*\\\\");

  private PropertiesFile() {}

  /** Returns the properties in a file. If {@code check} refuses one, the failure names its line. */
  public static Map<String, String> read(Path file, BiConsumer<String, String> check) {
    Map<String, String> properties = new TreeMap<>();
    List<String> lines = textOf(file).lines().toList();
    for (int next = 0; next < lines.size(); ) {
      int first = next;
      while (CONTINUED.matcher(lines.get(next++)).matches() && next < lines.size()) {}
      try {
        Map<String, String> one =
            parse(new StringReader(String.join("\n", lines.subList(first, next))));
        one.forEach(check);
        properties.putAll(one);
      } catch (IOException | IllegalArgumentException | CommandException e) {
        String cause = String.valueOf(e.getMessage());
        throw CommandException.usage(
            file
                + ", line "
                + (first + 1)
                + ": "
                + (cause.startsWith("Malformed")
                    ? "It has a malformed \\u escape. Write a backslash as \\\\."
                    : cause));
      }
    }
    return properties;
  }

  private static String textOf(Path file) {
    try {
      String text = decode(Files.readAllBytes(file)).replace("\uFEFF", "").replace('\u00A0', ' ');
      if (text.indexOf('\0') >= 0) {
        throw CommandException.usage(
            file + " is not text. Save it as UTF-8, one key=value to a line.");
      }
      return text;
    } catch (IOException e) {
      throw CommandException.usage("read " + file, e);
    }
  }

  /** Returns the properties in {@code text}, without the spaces around keys and values. */
  public static Map<String, String> parse(Reader text) throws IOException {
    Properties properties = new Properties();
    properties.load(text);
    Map<String, String> trimmed = new TreeMap<>();
    for (String key : properties.stringPropertyNames()) {
      trimmed.put(PADDING.trimFrom(key), PADDING.trimFrom(properties.getProperty(key)));
    }
    return trimmed;
  }

  /** Decodes Unicode, or else Latin-1, which is the format's original encoding. */
  private static String decode(byte[] bytes) {
    // The library does not look at the last six bytes that it is given.
    return new String(
        bytes,
        new CharsetToolkit(Arrays.copyOf(bytes, bytes.length + 6), ISO_8859_1).guessEncoding());
  }
}
