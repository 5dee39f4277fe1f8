package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.tegula.cli.store.JsonLines.BASE64;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import dev.tegula.Codec;
import dev.tegula.Options;
import dev.tegula.WriteBatch;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.version.KeyspaceDefinition;
import java.io.IOException;
import java.io.StringReader;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line that {@link JsonLines} wrote: an entry, or the declaration of a keyspace. Its methods
 * throw {@link IllegalArgumentException} to say what is wrong with it.
 */
final class JsonLine {
  private static final List<String> FIELDS =
      List.of("key", "key" + BASE64, "value", "value" + BASE64, "expires", "keyspace", "options");

  /** An offset such as +01 or +0100, which databases write. It follows the seconds. */
  private static final Pattern SHORT_OFFSET =
      Pattern.compile("(?<=:\\d\\d(?:\\.\\d{1,9})?)([-+]\\d\\d)(\\d\\d)?$");

  private final Map<String, String> fields = new HashMap<>();
  private @Nullable Options options;

  private JsonLine() {}

  static JsonLine parse(String text) {
    JsonLine line = new JsonLine();
    try (JsonReader json = new JsonReader(new StringReader(text))) {
      json.setStrictness(Strictness.STRICT);
      json.beginObject();
      while (json.hasNext()) {
        line.readField(json);
      }
      json.endObject();
      checkArgument(json.peek() == JsonToken.END_DOCUMENT, "Something follows the object.");
    } catch (IOException | IllegalStateException e) {
      throw new IllegalArgumentException(
          "It is not one JSON object, such as {\"key\":\"k\",\"value\":\"v\"}.", e);
    }
    checkArgument(
        line.options == null
            || (line.fields.keySet().equals(Set.of("keyspace")) && !line.keyspace().isEmpty()),
        "A line with \"options\" declares a keyspace. It needs a name in \"keyspace\", and no other field.");
    return line;
  }

  /** Returns the name of its keyspace, which is empty for the default one. */
  String keyspace() {
    String name = fields.getOrDefault("keyspace", "");
    return name.isEmpty() ? name : KeyspaceDefinition.checkName(name);
  }

  /** Returns the options that it declares, or null if it is an entry. */
  @Nullable Options options() {
    return options;
  }

  void addEntryTo(WriteBatch batch) {
    String expires = fields.get("expires");
    try {
      batch.put(
          bytes("key"),
          bytes("value"),
          expires == null
              ? Instant.MAX
              : Instant.parse(
                  SHORT_OFFSET
                      .matcher(expires.strip().replace(' ', 'T'))
                      .replaceFirst(
                          offset ->
                              offset.group(1) + ":" + requireNonNullElse(offset.group(2), "00"))));
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "\"expires\" must be a time such as 2030-01-01T00:00:00Z.", e);
    }
  }

  private void readField(JsonReader json) throws IOException {
    String name = json.nextName();
    checkArgument(
        FIELDS.contains(name),
        "There is no field \"%s\". The fields are: %s.",
        name,
        String.join(", ", FIELDS));
    if (name.equals("options")) {
      checkArgument(options == null, "\"options\" is there twice.");
      options = readOptions(json);
    } else if (name.equals("expires") && json.peek() == JsonToken.NULL) {
      json.nextNull();
    } else {
      readString(json, name, fields);
    }
  }

  private static Options readOptions(JsonReader json) throws IOException {
    checkArgument(json.peek() == JsonToken.BEGIN_OBJECT, "\"options\" must be an object.");
    Map<String, String> given = new HashMap<>();
    json.beginObject();
    while (json.hasNext()) {
      readString(json, json.nextName(), given);
    }
    json.endObject();
    Options options = Options.from(given);
    for (String key : options.asMap().keySet()) {
      checkArgument(
          OptionKeys.KEYSPACE_KEYS.contains(key),
          "The option %s belongs to the whole store. Give it with -o.",
          key);
    }
    return options;
  }

  private static void readString(JsonReader json, String name, Map<String, String> into)
      throws IOException {
    checkArgument(json.peek() == JsonToken.STRING, "\"%s\" must be a string.", name);
    checkArgument(into.put(name, json.nextString()) == null, "\"%s\" is there twice.", name);
  }

  private byte[] bytes(String name) {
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
          : Base64.getDecoder()
              .decode(requireNonNull(encoded).strip().replace('-', '+').replace('_', '/'));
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
