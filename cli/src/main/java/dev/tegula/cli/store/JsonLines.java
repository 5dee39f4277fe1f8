package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import dev.tegula.Codec;
import dev.tegula.Cursor;
import dev.tegula.WriteBatch;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Entries as lines of JSON. A key or value is a string if it is printable UTF-8, and otherwise
 * base64.
 *
 * <pre>
 * {"key":"user:1","value_base64":"AAE=","expires":"2030-01-01T00:00:00Z"}
 * </pre>
 */
final class JsonLines {
  private static final String BASE64 = "_base64";
  private static final List<String> FIELDS =
      List.of("key", "key" + BASE64, "value", "value" + BASE64, "expires");

  /** The control characters that JSON does not escape, and that would reach a terminal. */
  private static final CharMatcher UNESCAPED_CONTROL = CharMatcher.inRange('\u007F', '\u009F');

  private JsonLines() {}

  static void write(Cursor cursor, boolean base64, Writer out) throws IOException {
    JsonWriter json = new JsonWriter(out).beginObject();
    write("key", cursor.key(), base64, json);
    write("value", cursor.value(), base64, json);
    Optional<Instant> expiry = cursor.expiry();
    if (expiry.isPresent()) {
      json.name("expires").value(expiry.get().toString());
    }
    json.endObject();
    out.write('\n');
  }

  private static void write(String name, byte[] bytes, boolean base64, JsonWriter json)
      throws IOException {
    String text = base64 || !Utf8.isWellFormed(bytes) ? null : new String(bytes, UTF_8);
    if (text == null || UNESCAPED_CONTROL.matchesAnyOf(text)) {
      json.name(name + BASE64).value(Base64.getEncoder().encodeToString(bytes));
    } else {
      json.name(name).value(text);
    }
  }

  /**
   * Adds the entry of a line to a batch.
   *
   * @throws IllegalArgumentException saying what is wrong with it
   */
  static void read(String line, WriteBatch batch) {
    Map<String, String> fields = fields(line);
    String expires = fields.get("expires");
    try {
      batch.put(
          bytes(fields, "key"),
          bytes(fields, "value"),
          expires == null ? Instant.MAX : Instant.parse(expires.strip().replace(' ', 'T')));
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "\"expires\" must be a time such as 2030-01-01T00:00:00Z.", e);
    }
  }

  private static Map<String, String> fields(String line) {
    Map<String, String> fields = new HashMap<>();
    try (JsonReader json = new JsonReader(new StringReader(line))) {
      json.setStrictness(Strictness.STRICT);
      json.beginObject();
      while (json.hasNext()) {
        String name = json.nextName();
        checkArgument(
            FIELDS.contains(name),
            "There is no field \"%s\". The fields are: %s.",
            name,
            String.join(", ", FIELDS));
        if (name.equals("expires") && json.peek() == JsonToken.NULL) {
          json.nextNull();
        } else {
          checkArgument(json.peek() == JsonToken.STRING, "\"%s\" must be a string.", name);
          checkArgument(
              fields.put(name, json.nextString()) == null, "\"%s\" is there twice.", name);
        }
      }
      json.endObject();
      checkArgument(json.peek() == JsonToken.END_DOCUMENT, "Something follows the object.");
      return fields;
    } catch (IOException | IllegalStateException e) {
      throw new IllegalArgumentException(
          "It is not one JSON object, such as {\"key\":\"k\",\"value\":\"v\"}.", e);
    }
  }

  private static byte[] bytes(Map<String, String> fields, String name) {
    String text = fields.get(name);
    String encoded = fields.get(name + BASE64);
    checkArgument(
        (text == null) != (encoded == null),
        "It needs one of \"%s\" and \"%s\".",
        name,
        name + BASE64);
    try {
      return text != null
          ? Codec.strings().encode(text)
          : Base64.getDecoder().decode(requireNonNull(encoded).strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          text != null
              ? "\""
                  + name
                  + "\" has half a surrogate pair. Use base64 for bytes that are not text."
              : "\"" + name + BASE64 + "\" is not base64.",
          e);
    }
  }
}
