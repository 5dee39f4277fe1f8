package dev.tegula.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.stream.JsonWriter;
import dev.tegula.Change;
import dev.tegula.Cursor;
import dev.tegula.Keyspace;
import dev.tegula.cli.common.Printable;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/**
 * Writes entries as lines of JSON, which {@link JsonLine} reads. A key or value is a string if it
 * is printable UTF-8, and otherwise base64. A named keyspace is declared, and its entries name it.
 *
 * <pre>
 * {"key":"user:1","value_base64":"AAE=","expires":"2030-01-01T00:00:00Z"}
 * {"keyspace":"orders","options":{"compression":"zstd","strategy":"leveled"}}
 * {"keyspace":"orders","key":"17","value":"tiles"}
 * </pre>
 */
final class JsonLines {
  static final String BASE64 = "_base64";
  private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();

  /** The control characters that JSON does not escape, and that would reach a terminal. */
  private static final CharMatcher UNESCAPED_CONTROL = CharMatcher.inRange('\u007F', '\u009F');

  private JsonLines() {}

  static void declare(Keyspace keyspace, Writer out) throws IOException {
    JsonWriter json = begin(keyspace.name(), new JsonWriter(out));
    json.name("options").jsonValue(GSON.toJson(keyspace.options().asMap())).endObject();
    out.write('\n');
  }

  private static JsonWriter begin(String keyspace, JsonWriter json) throws IOException {
    json.beginObject();
    return keyspace.isEmpty()
        ? json
        : json.name("keyspace").jsonValue(Printable.json(GSON.toJson(keyspace)));
  }

  static void write(String keyspace, Cursor cursor, boolean base64, Writer out) throws IOException {
    JsonWriter json = begin(keyspace, new JsonWriter(out));
    write("key", cursor.key(), base64, json);
    write("value", cursor.value(), base64, json);
    write(cursor.expiry(), json);
    json.endObject();
    out.write('\n');
  }

  /** Writes a commit, as {@code tail} prints it. */
  static void write(long sequence, List<Change> changes, boolean base64, Writer out)
      throws IOException {
    JsonWriter json = new JsonWriter(out).beginObject();
    json.name("sequence").value(sequence).name("changes").beginArray();
    for (Change change : changes) {
      write(change, base64, begin(change.keyspace(), json));
      json.endObject();
    }
    json.endArray().endObject();
    out.write('\n');
  }

  private static void write(Change change, boolean base64, JsonWriter json) throws IOException {
    json.name("op");
    if (change instanceof Change.Put put) {
      write("key", put.key(), base64, json.value("put"));
      write("value", put.value(), base64, json);
      write(put.expiry(), json);
    } else if (change instanceof Change.Merge merge) {
      write("key", merge.key(), base64, json.value("merge"));
      write("operand", merge.operand(), base64, json);
      write(merge.expiry(), json);
    } else if (change instanceof Change.Delete delete) {
      write("key", delete.key(), base64, json.value("delete"));
    } else if (change instanceof Change.DeleteRange range) {
      write("from", range.from(), base64, json.value("delete_range"));
      byte[] to = range.to();
      if (to != null) {
        write("to", to, base64, json);
      }
    } else {
      json.value(change instanceof Change.Load ? "load" : "drop_keyspace");
    }
  }

  private static void write(Optional<Instant> expiry, JsonWriter json) throws IOException {
    if (expiry.isPresent()) {
      json.name("expires").value(expiry.get().toString());
    }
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
}
