package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.internal.key.KeyOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An open cursor, beside the entries that it should yield. */
final class Walk implements AutoCloseable {
  private final Cursor cursor;
  private final NavigableMap<String, String> expected;
  private Iterator<Map.Entry<String, String>> rest;

  /** Opens a cursor over a random range, in a random direction. */
  Walk(
      Dice dice,
      State.Contents state,
      Function<KeyRange, Cursor> forward,
      Function<KeyRange, Cursor> reverse) {
    List<String> bounds = Stream.of(dice.nearKey(), dice.nearKey()).sorted().toList();
    String low = bounds.get(0);
    String high = bounds.get(1);
    record Range(KeyRange keys, Predicate<String> holds) {}
    Range range =
        switch (dice.below(5)) {
          case 0 -> new Range(KeyRange.all(), key -> true);
          case 1 -> new Range(KeyRange.atLeast(State.raw(low)), key -> key.compareTo(low) >= 0);
          case 2 -> new Range(KeyRange.below(State.raw(high)), key -> key.compareTo(high) < 0);
          case 3 -> new Range(KeyRange.prefix(State.raw(high)), key -> key.startsWith(high));
          default ->
              new Range(
                  KeyRange.between(State.raw(low), State.raw(high)),
                  key -> key.compareTo(low) >= 0 && key.compareTo(high) < 0);
        };
    NavigableMap<String, String> entries = new TreeMap<>(state.entries());
    entries.keySet().removeIf(range.holds.negate());
    boolean reversed = dice.oneIn(2);
    expected = reversed ? entries.descendingMap() : entries;
    rest = expected.entrySet().iterator();
    cursor = (reversed ? reverse : forward).apply(range.keys);
  }

  /** Follows a cursor over everything, in a store's own order. */
  Walk(State.Contents state, KeyOrder order, Cursor cursor) {
    this.cursor = cursor;
    expected =
        new TreeMap<>(
            Comparator.comparing(key -> order.treeKey(State.raw(key)), Arrays::compareUnsigned));
    expected.putAll(state.entries());
    rest = expected.entrySet().iterator();
  }

  /** Perhaps seeks, and then checks some steps. */
  void advance(Dice dice) {
    if (dice.oneIn(3)) {
      String key = dice.nearKey();
      cursor.seek(State.raw(key));
      rest = expected.tailMap(key, true).entrySet().iterator();
    }
    for (int steps = dice.oneOf(1, 5, 300); steps > 0; steps--) {
      assertThat(cursor.next()).as("the cursor has another entry").isEqualTo(rest.hasNext());
      if (!rest.hasNext()) {
        return;
      }
      Map.Entry<String, String> entry = rest.next();
      assertThat(State.string(cursor.key())).as("the cursor's key").isEqualTo(entry.getKey());
      assertThat(State.string(cursor.value()))
          .as("the cursor's value at %s", entry.getKey())
          .isEqualTo(entry.getValue());
    }
  }

  @Override
  public void close() {
    cursor.close();
  }
}
