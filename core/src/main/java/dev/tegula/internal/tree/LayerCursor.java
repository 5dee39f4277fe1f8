package dev.tegula.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.MergingCursor;
import dev.tegula.internal.table.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the nodes of a layer one after another. */
final class LayerCursor implements EntryCursor {
  private final Layer layer;
  private final Direction direction;
  private int node = -1;
  private @Nullable EntryCursor current;

  LayerCursor(Layer layer, Direction direction) {
    this.layer = layer;
    this.direction = direction;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    int last = layer.stacks.length - 1;
    if (direction == Direction.FORWARD) {
      return enter(key == null ? 0 : layer.nodeOf(key, key.length), key);
    }
    return enter(key == null ? last : Math.min(last, layer.nodeOf(key, key.length)), key);
  }

  @Override
  public @Nullable Entry next() {
    Entry entry = requireNonNull(current).next();
    return entry != null ? entry : enter(following(node), null);
  }

  private @Nullable Entry enter(int first, byte @Nullable [] key) {
    for (int target = first;
        0 <= target && target < layer.stacks.length;
        target = following(target)) {
      if (current == null || target != node) {
        current = open(layer.stacks[target]);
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
    for (Table table : stack) {
      cursors.add(table.cursor(direction));
    }
    return MergingCursor.of(cursors, direction);
  }
}
