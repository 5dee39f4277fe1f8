package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import org.jspecify.annotations.Nullable;

/** Walks a memtable, while its writer may be adding to it. */
final class MemtableCursor implements EntryCursor {
  private final NodeCursor keys;
  private final KeyNodes nodes;
  private final VersionChains versions;
  private final long visible;
  private final boolean withOlder;
  private final Entry entry = new Entry();
  private int version;

  MemtableCursor(
      NodeCursor keys, KeyNodes nodes, VersionChains versions, long visible, boolean withOlder) {
    this.keys = keys;
    this.nodes = nodes;
    this.versions = versions;
    this.visible = visible;
    this.withOlder = withOlder;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    return settle(keys.seek(key));
  }

  @Override
  public @Nullable Entry next() {
    version = withOlder ? versions.older(version) : 0;
    if (version == 0) {
      return settle(keys.next());
    }
    versions.read(version, entry);
    return entry;
  }

  /** Stops at the first node from this one on that has a visible version. */
  private @Nullable Entry settle(int start) {
    for (int node = start; node != 0; node = keys.next()) {
      version = versions.visible(nodes.arena.follow(node, KeyNodes.VERSIONS), visible);
      if (version != 0) {
        nodes.readKey(node, entry);
        versions.read(version, entry);
        return entry;
      }
    }
    return null;
  }
}
