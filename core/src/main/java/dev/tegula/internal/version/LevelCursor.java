package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.table.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the nodes of a level one after another, and holds open the tables of only one. */
final class LevelCursor implements EntryCursor {
  private final LevelReader level;
  private final Direction direction;
  private final boolean isScan;
  private int node = -1;
  private @Nullable EntryCursor current;

  LevelCursor(LevelReader level, Direction direction, boolean isScan) {
    this.isScan = isScan;
    this.level = level;
    this.direction = direction;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    int last = level.size() - 1;
    if (direction == Direction.FORWARD) {
      return enter(key == null ? 0 : level.nodeOf(key, key.length), key);
    }
    return enter(key == null ? last : Math.min(last, level.nodeOf(key, key.length)), key);
  }

  @Override
  public @Nullable Entry next() {
    Entry entry = requireNonNull(current).next();
    return entry != null ? entry : enter(following(node), null);
  }

  /** Skips the rest of each node whose tables are all older than the tombstone. */
  @Override
  public @Nullable Entry skip(Entry at, RangeTombstone range) {
    if (!range.isNotPassed(at, direction) || !isOlder(node, range)) {
      return at;
    }
    byte[] exit = range.exit(direction);
    int end = direction == Direction.FORWARD ? level.size() : -1;
    int last = exit == null ? end : Math.min(level.size() - 1, level.nodeOf(exit, exit.length));
    int target = node;
    while (target != last && isOlder(target, range)) {
      target = following(target);
    }
    if (target == end) {
      return null;
    }
    return enter(target, isOlder(target, range) ? exit : null);
  }

  private boolean isOlder(int index, RangeTombstone range) {
    return level.stack(index)[0].run().newestSequence() < range.sequence;
  }

  private @Nullable Entry enter(int first, byte @Nullable [] key) {
    for (int target = first; 0 <= target && target < level.size(); target = following(target)) {
      if (current == null || target != node) {
        close();
        current = open(level.stack(target));
        node = target;
      }
      Entry entry = current.seek(key);
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private int following(int from) {
    return direction == Direction.FORWARD ? from + 1 : from - 1;
  }

  private EntryCursor open(Table[] stack) {
    List<EntryCursor> cursors = new ArrayList<>(stack.length);
    try {
      for (Table table : stack) {
        cursors.add(isScan ? table.scan(direction) : table.cursor(direction));
      }
      return MergingCursor.of(cursors, direction);
    } catch (RuntimeException | Error e) {
      cursors.forEach(EntryCursor::close);
      throw e;
    }
  }

  @Override
  public void close() {
    EntryCursor last = current;
    current = null;
    if (last != null) {
      last.close();
    }
  }
}
