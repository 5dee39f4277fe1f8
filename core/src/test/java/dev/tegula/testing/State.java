package dev.tegula.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tegula.Codec;
import dev.tegula.Cursor;
import dev.tegula.Keyspace;
import dev.tegula.Store;
import dev.tegula.StoreReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a store should hold. Keys and values are Latin-1 strings, which sort as their unsigned bytes
 * do.
 *
 * @param keyspaces by name, without those that are empty. The default one has the empty name
 */
record State(Map<String, Contents> keyspaces) {
  /** One write. */
  sealed interface Write {
    String keyspace();

    /** Returns whether it deletes an empty range, for which a store writes nothing. */
    default boolean isEmpty() {
      return this instanceof Erase erase && erase.from.equals(erase.to);
    }

    /**
     * Returns whether it may change any key from {@code from} to before {@code to}, null being the
     * end.
     */
    default boolean touches(String from, String to) {
      String first =
          this instanceof Erase erase
              ? erase.from
              : this instanceof Put put ? put.key : ((Merge) this).key;
      String end = this instanceof Erase erase ? erase.to : first + '\0';
      return (to == null || first.compareTo(to) < 0) && (end == null || from.compareTo(end) < 0);
    }
  }

  /** A put, or a deletion if the value is null. The expiry may be null too. */
  record Put(String keyspace, String key, String value, Instant expiry) implements Write {}

  /** A merge operand. The expiry, which may be null, counts only if the key is absent. */
  record Merge(String keyspace, String key, String operand, Instant expiry, boolean sums)
      implements Write {
    String onto(String value) {
      Codec<Long> longs = Codec.longs();
      return sums
          ? string(longs.encode(longs.decode(raw(value)) + longs.decode(raw(operand))))
          : value + operand;
    }
  }

  /** A null end is the end of all keys. */
  record Erase(String keyspace, String from, String to) implements Write {
    static Erase all(String keyspace) {
      return new Erase(keyspace, "", null);
    }
  }

  /** The entries of one keyspace, and the expiries of those that have one. */
  record Contents(NavigableMap<String, String> entries, Map<String, Instant> expiries) {
    static Contents empty() {
      return new Contents(new TreeMap<>(), new HashMap<>());
    }

    /** Reads everything through a cursor. */
    static Contents of(StoreReader reader) {
      try (Cursor cursor = reader.scanUnordered()) {
        Contents contents = empty();
        while (cursor.next()) {
          String key = string(cursor.key());
          assertThat(contents.entries.put(key, string(cursor.value())))
              .as("an earlier value of the same key")
              .isNull();
          cursor.expiry().ifPresent(expiry -> contents.expiries.put(key, expiry));
        }
        return contents;
      }
    }

    private Contents copy() {
      return new Contents(new TreeMap<>(entries), new HashMap<>(expiries));
    }

    private void apply(Write write) {
      if (write instanceof Put put) {
        entries.compute(put.key, (key, old) -> put.value);
        expiries.compute(put.key, (key, old) -> put.value == null ? null : put.expiry);
      } else if (write instanceof Merge merge) {
        if (!entries.containsKey(merge.key) && merge.expiry != null) {
          expiries.put(merge.key, merge.expiry);
        }
        entries.merge(merge.key, merge.operand, (value, operand) -> merge.onto(value));
      } else if (write instanceof Erase erase) {
        (erase.to == null ? entries.tailMap(erase.from) : entries.subMap(erase.from, erase.to))
            .clear();
        expiries.keySet().retainAll(entries.keySet());
      }
    }

    private String against(Contents found) {
      MapDifference<String, String> difference = Maps.difference(entries, found.entries);
      return String.format(
          "%d keys missing, %d extra and %d different, and %s expiries",
          difference.entriesOnlyOnLeft().size(),
          difference.entriesOnlyOnRight().size(),
          difference.entriesDiffering().size(),
          expiries.equals(found.expiries) ? "the same" : "other");
    }
  }

  State {
    keyspaces =
        new TreeMap<>(Maps.filterValues(keyspaces, contents -> !contents.entries.isEmpty()));
  }

  static State empty() {
    return new State(Map.of());
  }

  static State of(Store store) {
    return new State(
        Maps.toMap(
            Sets.union(Set.of(""), store.keyspaces()), name -> Contents.of(keyspace(store, name))));
  }

  static Keyspace keyspace(Store store, String name) {
    return name.isEmpty() ? store : store.keyspace(name);
  }

  static String string(byte[] bytes) {
    return bytes == null ? null : new String(bytes, ISO_8859_1);
  }

  static byte[] raw(String string) {
    return string == null ? null : string.getBytes(ISO_8859_1);
  }

  Contents in(String keyspace) {
    return keyspaces.getOrDefault(keyspace, Contents.empty());
  }

  State after(List<? extends Write> writes) {
    Map<String, Contents> changed = new HashMap<>();
    writes.forEach(
        write -> changed.computeIfAbsent(write.keyspace(), name -> in(name).copy()).apply(write));
    keyspaces.forEach(changed::putIfAbsent);
    return new State(changed);
  }

  /** Returns what is left at a time. */
  State at(Instant now) {
    List<Put> deletions = new ArrayList<>();
    keyspaces.forEach(
        (name, contents) ->
            Maps.filterValues(contents.expiries, expiry -> !expiry.isAfter(now))
                .keySet()
                .forEach(key -> deletions.add(new Put(name, key, null, null))));
    return after(deletions);
  }

  /** Describes how another state differs from this one, briefly. */
  String against(State found) {
    return Sets.union(keyspaces.keySet(), found.keyspaces.keySet()).stream()
        .filter(name -> !in(name).equals(found.in(name)))
        .map(name -> "in '" + name + "' " + in(name).against(found.in(name)))
        .collect(Collectors.joining("; "));
  }
}
