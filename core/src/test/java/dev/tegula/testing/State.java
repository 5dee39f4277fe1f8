package dev.tegula.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import dev.tegula.Cursor;
import dev.tegula.Store;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What a store should hold: a {@code TreeMap}, with keys and values as Latin-1 strings.
 *
 * @param expiries of the keys that have one
 */
record State(NavigableMap<String, String> entries, Map<String, Instant> expiries) {
  /** One write. */
  sealed interface Write {}

  /** A put, or a deletion if the value is null. The expiry may be null too. */
  record Put(String key, String value, Instant expiry) implements Write {}

  /** A null end is the end of all keys. */
  record Erase(String from, String to) implements Write {}

  static State empty() {
    return new State(new TreeMap<>(), Map.of());
  }

  /** Reads everything through a cursor. */
  static State of(Store store) {
    try (Cursor cursor = store.scanUnordered()) {
      State state = new State(new TreeMap<>(), new HashMap<>());
      while (cursor.next()) {
        String key = string(cursor.key());
        assertThat(state.entries.put(key, string(cursor.value())))
            .as("an earlier value of the same key")
            .isNull();
        cursor.expiry().ifPresent(expiry -> state.expiries.put(key, expiry));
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

  State after(List<? extends Write> writes) {
    NavigableMap<String, String> next = new TreeMap<>(entries);
    Map<String, Instant> ends = new HashMap<>(expiries);
    for (Write write : writes) {
      if (write instanceof Put put) {
        next.compute(put.key, (key, old) -> put.value);
        ends.compute(put.key, (key, old) -> put.expiry);
      } else if (write instanceof Erase erase) {
        (erase.to == null ? next.tailMap(erase.from) : next.subMap(erase.from, erase.to)).clear();
      }
    }
    ends.keySet().retainAll(next.keySet());
    return new State(next, ends);
  }

  /** Returns what is left at a time. */
  State at(Instant now) {
    return after(
        expiries.entrySet().stream()
            .filter(each -> !each.getValue().isAfter(now))
            .map(each -> new Put(each.getKey(), null, null))
            .toList());
  }

  /** Describes how another state differs from this one, briefly. */
  String against(State found) {
    MapDifference<String, String> difference = Maps.difference(entries, found.entries);
    return String.format(
        "%d keys missing, %d extra and %d different, and %s expiries",
        difference.entriesOnlyOnLeft().size(),
        difference.entriesOnlyOnRight().size(),
        difference.entriesDiffering().size(),
        expiries.equals(found.expiries) ? "the same" : "other");
  }
}
