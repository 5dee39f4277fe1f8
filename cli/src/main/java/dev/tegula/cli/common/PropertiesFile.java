package dev.tegula.cli.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Reads Java properties files as editors save them: in any usual encoding, with stray spaces. */
public final class PropertiesFile {
  private static final CharMatcher BLANK = CharMatcher.whitespace();

  private PropertiesFile() {}

  /** Returns the properties in {@code file}. */
  public static Map<String, String> read(Path file) {
    try {
      String text = decode(Files.readAllBytes(file)).replace("\uFEFF", "").replace('\u00A0', ' ');
      if (text.indexOf('\0') >= 0) {
        throw Failure.usage(file + " is not text. Save it as UTF-8, one key=value to a line.");
      }
      return parse(new StringReader(text));
    } catch (IOException e) {
      throw Failure.usage("read " + file, e);
    } catch (IllegalArgumentException e) {
      throw Failure.usage(file + " has a malformed \\u escape. Write a backslash as \\\\.");
    }
  }

  /** Returns the properties in {@code text}, without the spaces around keys and values. */
  public static Map<String, String> parse(Reader text) throws IOException {
    Properties properties = new Properties();
    properties.load(text);
    Map<String, String> trimmed = new TreeMap<>();
    for (String key : properties.stringPropertyNames()) {
      trimmed.put(BLANK.trimFrom(key), BLANK.trimFrom(properties.getProperty(key)));
    }
    return trimmed;
  }

  private static String decode(byte[] bytes) {
    String latin = new String(bytes, ISO_8859_1);
    if (latin.startsWith("\u00FF\u00FE") || latin.startsWith("\u00FE\u00FF")) {
      return new String(bytes, UTF_16);
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return latin; // The format's original encoding.
    }
  }
}
