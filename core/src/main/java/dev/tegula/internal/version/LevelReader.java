package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.ChunkedList;
import dev.tegula.spi.Level;
import dev.tegula.spi.Node;
import dev.tegula.spi.Run;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The tables of one {@link Level}, in arrays for searching. Immutable. */
public final class LevelReader {
  static final LevelReader EMPTY = new LevelReader(ChunkedList.copyOf(List.of()), new Chunk[0]);
  private static final Table[] NO_TABLES = {};

  /** For each node of one chunk of the level, its tables, newest first, and its last key. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Chunk(Table[][] stacks, byte[][] lastKeys, byte[] lastKey) {
    static Chunk of(List<Node> nodes, Function<Run, Table> tables) {
      Table[][] stacks = new Table[nodes.size()][];
      byte[][] lastKeys = new byte[nodes.size()][];
      for (int i = 0; i < nodes.size(); i++) {
        lastKeys[i] = nodes.get(i).span().last().toByteArray();
        stacks[i] = Lists.transform(nodes.get(i).runs(), tables::apply).toArray(NO_TABLES);
      }
      return new Chunk(stacks, lastKeys, lastKeys[nodes.size() - 1]);
    }
  }

  private final ChunkedList<Node> nodes;
  private final Chunk[] chunks;

  /** The last key of each chunk but the last. */
  private final byte[][] bounds;

  private LevelReader(ChunkedList<Node> nodes, Chunk[] chunks) {
    this.nodes = nodes;
    this.chunks = chunks;
    this.bounds = new byte[Math.max(0, chunks.length - 1)][];
    Arrays.setAll(bounds, i -> chunks[i].lastKey);
  }

  /** Returns the level that these tables would form by themselves. */
  public static LevelReader of(Collection<Table> tables) {
    Map<Run, Table> byRun = Maps.uniqueIndex(tables, Table::run);
    return EMPTY.advance(Level.of(byRun.keySet()), run -> requireNonNull(byRun.get(run)));
  }

  /** Returns the reader of a later level, which reuses the chunks that the two levels share. */
  LevelReader advance(Level next, Function<Run, Table> tables) {
    ChunkedList<Node> after = ChunkedList.copyOf(next.nodes());
    Chunk[] advanced = new Chunk[after.chunks.size()];
    int shift = chunks.length - advanced.length;
    for (int i = 0; i < advanced.length; i++) {
      // A chunk before the edit has kept its index, and those after it have all moved alike.
      List<Node> chunk = after.chunks.get(i);
      int old = isAt(i, chunk) ? i : i + shift;
      advanced[i] = isAt(old, chunk) ? chunks[old] : Chunk.of(chunk, tables);
    }
    return new LevelReader(after, advanced);
  }

  @SuppressWarnings("ReferenceEquality") // Comparing the nodes would cost what sharing saves.
  private boolean isAt(int index, List<Node> chunk) {
    return 0 <= index && index < chunks.length && nodes.chunks.get(index) == chunk;
  }

  int size() {
    return nodes.size();
  }

  Table[] stack(int node) {
    int chunk = nodes.chunkOf(node);
    return chunks[chunk].stacks[node - nodes.startOf(chunk)];
  }

  /** Returns the first node that does not end before the key. The level must not be empty. */
  int nodeOf(byte[] key, int length) {
    int chunk = ceiling(bounds, key, length);
    return nodes.startOf(chunk) + ceiling(chunks[chunk].lastKeys, key, length);
  }

  /** Returns the tables of the only node that could have the key. */
  Table[] stackOf(byte[] key, int length) {
    if (chunks.length == 0) {
      return NO_TABLES;
    }
    Chunk chunk = chunks[ceiling(bounds, key, length)];
    int node = ceiling(chunk.lastKeys, key, length);
    return node < chunk.stacks.length ? chunk.stacks[node] : NO_TABLES;
  }

  private static int ceiling(byte[][] sorted, byte[] key, int length) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Bytes.compare(sorted[middle], sorted[middle].length, key, length) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns a cursor over every version, which opens one node at a time. */
  public EntryCursor cursor(Direction direction) {
    return new LevelCursor(this, direction, false);
  }
}
