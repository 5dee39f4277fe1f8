package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Keyspace;
import dev.tegula.StoreReader;
import dev.tegula.Stores;
import dev.tegula.internal.key.KeyOrder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** An open cursor, beside the entries that it should yield. */
final class Walk implements AutoCloseable {
  /** Where a cursor is: between the entries that it would meet going back and going on. */
  private static final class Position {
    private final NavigableMap<String, String> all;
    private NavigableMap<String, String> behind = Collections.emptyNavigableMap();
    private NavigableMap<String, String> ahead;

    Position(NavigableMap<String, String> all) {
      this.all = all;
      this.ahead = all;
    }

    void seek(String key) {
      behind = all.headMap(key, false);
      ahead = all.tailMap(key, true);
    }

    Map.Entry<String, String> step(boolean back) {
      Map.Entry<String, String> entry = back ? behind.lastEntry() : ahead.firstEntry();
      if (entry == null) {
        behind = back ? Collections.emptyNavigableMap() : all;
        ahead = back ? all : Collections.emptyNavigableMap();
      } else {
        behind = all.headMap(entry.getKey(), false);
        ahead = all.tailMap(entry.getKey(), false);
      }
      return entry;
    }
  }

  /** The range, whose end may be null. */
  final String from;

  final String to;

  private final Comparator<String> order;
  private final boolean turns;
  private final Cursor cursor;
  private final Position position;

  /** Each move so far, as a check of another position. */
  private final List<Consumer<Position>> moves = new ArrayList<>();

  /**
   * Opens a cursor over a random range, in a random direction, or else over everything in the
   * keyspace's own order.
   */
  Walk(Dice dice, State.Contents expected, Keyspace keyspace, StoreReader reader) {
    turns = reader.isOrdered();
    if (!turns || dice.oneIn(8)) {
      KeyOrder own = Stores.order(keyspace);
      from = "";
      to = null;
      order = Comparator.comparing(key -> own.treeKey(State.raw(key)), Arrays::compareUnsigned);
      cursor = reader.scanUnordered();
    } else {
      List<String> bounds = Stream.of(dice.nearKey(), dice.nearKey()).sorted().toList();
      int shape = dice.below(5);
      from = shape == 0 || shape == 2 ? "" : bounds.get(0);
      to = shape < 2 ? null : shape == 3 ? endOfPrefix(from) : bounds.get(1);
      KeyRange range =
          switch (shape) {
            case 0 -> KeyRange.all();
            case 1 -> KeyRange.atLeast(State.raw(from));
            case 2 -> KeyRange.below(State.raw(to));
            case 3 -> KeyRange.prefix(State.raw(from));
            default -> KeyRange.between(State.raw(from), State.raw(to));
          };
      boolean reversed = dice.oneIn(2);
      order = reversed ? Comparator.reverseOrder() : Comparator.naturalOrder();
      cursor = reversed ? reader.scanReverse(range) : reader.scan(range);
    }
    position = startIn(expected);
  }

  /** Keys are Latin-1, so none has this character. */
  private static String endOfPrefix(String prefix) {
    return prefix + Character.MAX_VALUE;
  }

  private Position startIn(State.Contents contents) {
    NavigableMap<String, String> entries = new TreeMap<>(order);
    entries.putAll(
        to == null ? contents.entries().tailMap(from) : contents.entries().subMap(from, to));
    return new Position(entries);
  }

  /** Perhaps seeks, and then checks some steps in one direction. */
  void advance(Dice dice) {
    if (dice.oneIn(3)) {
      String key = dice.nearKey();
      cursor.seek(State.raw(key));
      made(at -> at.seek(key));
    }
    boolean back = turns && dice.oneIn(3);
    boolean intoBuffers = dice.oneIn(4);
    boolean more = true;
    for (int steps = dice.oneOf(1, 5, 300); more && steps > 0; steps--) {
      more = back ? cursor.previous() : cursor.next();
      Map.Entry<String, String> found =
          !more
              ? null
              : intoBuffers
                  ? Map.entry(read(cursor::readKey), read(cursor::readValue))
                  : Map.entry(State.string(cursor.key()), State.string(cursor.value()));
      made(
          at ->
              assertThat(found)
                  .as("the cursor's %s entry", back ? "previous" : "next")
                  .isEqualTo(at.step(back)));
    }
  }

  private static String read(ToIntFunction<ByteBuffer> reader) {
    ByteBuffer buffer = ByteBuffer.allocate(reader.applyAsInt(ByteBuffer.allocate(0)));
    assertThat(reader.applyAsInt(buffer)).isEqualTo(buffer.position());
    return State.string(buffer.array());
  }

  private void made(Consumer<Position> move) {
    move.accept(position);
    moves.add(move);
  }

  /** Fails unless the same moves over other contents would have yielded the same entries. */
  void replayOn(State.Contents contents) {
    Position other = startIn(contents);
    moves.forEach(move -> move.accept(other));
  }

  @Override
  public void close() {
    cursor.close();
  }
}
