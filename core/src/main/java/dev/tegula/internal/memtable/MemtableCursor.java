package dev.tegula.internal.memtable;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import org.jspecify.annotations.Nullable;

/** Walks a memtable, while writers may be adding to it. */
final class MemtableCursor implements EntryCursor {
  private final @Nullable SkipList list;
  private final Nodes nodes;
  private final Versions versions;
  private final Direction direction;
  private final long visible;
  private final boolean withOlder;
  private final Entry entry = new Entry();
  private int node;
  private int version;

  MemtableCursor(
      @Nullable SkipList list,
      Nodes nodes,
      Versions versions,
      Direction direction,
      long visible,
      boolean withOlder) {
    this.list = list;
    this.nodes = nodes;
    this.versions = versions;
    this.direction = direction;
    this.visible = visible;
    this.withOlder = withOlder;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    if (list == null) {
      return null;
    }
    if (key != null) {
      return settle(list.seek(key, direction));
    }
    return settle(direction == Direction.FORWARD ? list.first() : list.last());
  }

  @Override
  public @Nullable Entry next() {
    version = withOlder ? versions.older(version) : 0;
    if (version == 0) {
      return settle(step(node));
    }
    versions.read(version, entry);
    return entry;
  }

  /** Stops at the first node from this one on that has a visible version. */
  private @Nullable Entry settle(int start) {
    for (node = start; node != 0; node = step(node)) {
      version = versions.visible(nodes.arena.follow(node, Nodes.VERSIONS), visible);
      if (version != 0) {
        nodes.readKey(node, entry);
        versions.read(version, entry);
        return entry;
      }
    }
    return null;
  }

  private int step(int from) {
    SkipList sorted = requireNonNull(list);
    return direction == Direction.FORWARD ? sorted.next(from) : sorted.previous(from);
  }
}
