package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Level;
import dev.tegula.spi.Node;
import dev.tegula.spi.Run;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** The tables of one {@link Level}, in arrays, for searching. Immutable. */
public final class LevelReader {
  final Level level;

  /** Each node's tables, newest first. */
  final Table[][] stacks;

  private final byte[][] lastKeys;

  LevelReader(Level level, Function<Run, Table> tables) {
    List<Node> nodes = level.nodes();
    this.level = level;
    this.stacks = new Table[nodes.size()][];
    this.lastKeys = new byte[nodes.size()][];
    for (int i = 0; i < stacks.length; i++) {
      Node node = nodes.get(i);
      lastKeys[i] = node.span().last().toByteArray();
      stacks[i] = new Table[node.runs().size()];
      Arrays.setAll(stacks[i], run -> tables.apply(node.runs().get(run)));
    }
  }

  /** Returns the layer that these tables would form by themselves. */
  public static LevelReader of(Collection<Table> tables) {
    Map<Long, Table> byId = new HashMap<>();
    tables.forEach(table -> byId.put(table.run().id(), table));
    return new LevelReader(
        Level.of(tables.stream().map(Table::run).toList()),
        run -> requireNonNull(byId.get(run.id())));
  }

  /** Returns the first node that does not end before the key, which may be the count of nodes. */
  int nodeOf(byte[] key, int length) {
    int low = 0;
    int high = lastKeys.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Bytes.compare(lastKeys[middle], lastKeys[middle].length, key, length) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Searches a stack until no table that is left could hold a newer version than the one found. */
  void get(GetContext lookup) {
    int node = nodeOf(lookup.key, lookup.key.length);
    if (node < stacks.length) {
      for (Table table : stacks[node]) {
        if (table.run().newestSequence() <= lookup.found.sequence) {
          return;
        }
        table.get(lookup);
      }
    }
  }

  /** Returns whether some table passes the test, among those whose span has the key. */
  boolean anySpanning(byte[] key, int length, Predicate<Run> test) {
    int node = nodeOf(key, length);
    if (node < stacks.length) {
      for (Table table : stacks[node]) {
        if (table.spans(key, length) && test.test(table.run())) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns a cursor over every version, which opens one node at a time. */
  public EntryCursor cursor(Direction direction) {
    return new LevelCursor(this, direction);
  }
}
