package dev.tegula.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import dev.tegula.Cursor;
import dev.tegula.Store;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What a store should hold: a {@code TreeMap}, with keys and values as Latin-1 strings. */
record State(NavigableMap<String, String> entries) {
  /** A put, or a deletion if the value is null. */
  record Write(String key, String value) {}

  static State empty() {
    return new State(new TreeMap<>());
  }

  /** Reads everything through a cursor. */
  static State of(Store store) {
    try (Cursor cursor = store.scanUnordered()) {
      State state = empty();
      while (cursor.next()) {
        assertThat(state.entries.put(string(cursor.key()), string(cursor.value())))
            .as("an earlier value of the same key")
            .isNull();
      }
      return state;
    }
  }

  /** Latin-1 strings sort as their unsigned bytes do. */
  static String string(byte[] bytes) {
    return bytes == null ? null : new String(bytes, ISO_8859_1);
  }

  static byte[] raw(String string) {
    return string == null ? null : string.getBytes(ISO_8859_1);
  }

  State after(List<Write> writes) {
    NavigableMap<String, String> next = new TreeMap<>(entries);
    for (Write write : writes) {
      next.compute(write.key, (key, old) -> write.value);
    }
    return new State(next);
  }

  /** Describes how another state differs from this one, briefly. */
  String against(State found) {
    MapDifference<String, String> difference = Maps.difference(entries, found.entries);
    return String.format(
        "%d keys missing, %d extra and %d different",
        difference.entriesOnlyOnLeft().size(),
        difference.entriesOnlyOnRight().size(),
        difference.entriesDiffering().size());
  }
}
