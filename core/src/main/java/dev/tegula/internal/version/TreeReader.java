package dev.tegula.internal.version;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.Table;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The tables of a whole {@link Tree}. Immutable, and owns none of them. */
public final class TreeReader {
  public static final TreeReader EMPTY = new TreeReader(new LevelReader[0]);

  private final LevelReader[] levels;

  private TreeReader(LevelReader[] levels) {
    this.levels = levels;
  }

  /** Returns the reader of a later tree, which shares what has not changed. */
  public TreeReader advance(Tree next, Function<Run, Table> tables) {
    LevelReader[] advanced = new LevelReader[next.depth()];
    Arrays.setAll(
        advanced,
        i -> (i < levels.length ? levels[i] : LevelReader.EMPTY).advance(next.level(i), tables));
    return new TreeReader(advanced);
  }

  /** Finds a newer version than the get has so far. The first level to have one has the newest. */
  public void get(GetContext lookup) {
    long floor = lookup.found.sequence;
    for (int i = 0; i < levels.length && lookup.found.sequence == floor; i++) {
      for (Table table : levels[i].stackOf(lookup.key, lookup.key.length)) {
        if (table.run().newestSequence() <= lookup.found.sequence) {
          break; // No table from here on can hold a newer version than the one found.
        }
        table.get(lookup);
      }
    }
  }

  public List<Table> list() {
    return Arrays.stream(levels)
        .flatMap(level -> IntStream.range(0, level.size()).mapToObj(level::stack))
        .flatMap(Arrays::stream)
        .toList();
  }

  /** Adds a cursor over each level, for a background job. */
  public void addCursors(Direction direction, List<EntryCursor> into) {
    addCursors(direction, false, into);
  }

  /** Does the same for a user's scan, which may fill caches. */
  public void addScans(Direction direction, List<EntryCursor> into) {
    addCursors(direction, true, into);
  }

  private void addCursors(Direction direction, boolean isScan, List<EntryCursor> into) {
    for (LevelReader level : levels) {
      if (level.size() > 0) {
        into.add(new LevelCursor(level, direction, isScan));
      }
    }
  }

  /** Adds the tables that span a key, in the order in which a get searches them. */
  public void addSpanning(byte[] key, int length, List<Table> into) {
    for (LevelReader level : levels) {
      for (Table table : level.stackOf(key, length)) {
        if (table.spans(key, length)) {
          into.add(table);
        }
      }
    }
  }

  /** Returns whether some run passes the test, among those that span the key in some levels. */
  public boolean anySpanning(
      int fromLevel, int toLevel, byte[] key, int length, Predicate<Run> test) {
    for (int i = fromLevel; i <= toLevel && i < levels.length; i++) {
      for (Table table : levels[i].stackOf(key, length)) {
        if (table.spans(key, length) && test.test(table.run())) {
          return true;
        }
      }
    }
    return false;
  }

  public boolean contains(Run run) {
    byte[] key = run.span().first().toByteArray();
    return anySpanning(0, Tree.MAX_DEPTH, key, key.length, run::equals);
  }
}
