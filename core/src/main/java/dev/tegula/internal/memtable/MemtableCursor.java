package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.util.Bytes;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Walks a memtable, while its writer may be adding to it. */
final class MemtableCursor implements EntryCursor {
  /**
   * Each attempt to skip raises the number of recent writes that may be checked by this much, which
   * costs about as much as the steps between two attempts. So skipping is never much slower than
   * stepping.
   */
  private static final int WRITES_PER_TRY = 64;

  /**
   * Which visible versions of each key it yields. The base is the newest that is not an operand.
   */
  enum Wanted {
    ALL,
    NEWEST,
    BASE
  }

  private final NodeCursor keys;
  private final Direction direction;
  private final KeyNodes nodes;
  private final VersionChains versions;
  private final WriteLog log;
  private final long visible;
  private final Wanted wanted;
  private final Entry entry = new Entry();
  private int version;

  /**
   * The tombstone that was skipped last, and the keys in its range that have newer writes, if
   * known.
   */
  private @Nullable RangeTombstone skipped;

  private @Nullable NavigableSet<byte[]> newerKeys;
  private long patience;

  MemtableCursor(
      NodeCursor keys,
      Direction direction,
      KeyNodes nodes,
      VersionChains versions,
      WriteLog log,
      long visible,
      Wanted wanted) {
    this.keys = keys;
    this.direction = direction;
    this.nodes = nodes;
    this.log = log;
    this.versions = versions;
    this.visible = visible;
    this.wanted = wanted;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    return settle(keys.seek(key));
  }

  @Override
  public @Nullable Entry next() {
    version = wanted == Wanted.ALL ? versions.older(version) : 0;
    if (version == 0) {
      return settle(keys.next());
    }
    versions.read(version, entry);
    return entry;
  }

  /** Seeks the next key that has been written since the tombstone, or else the end of its range. */
  @Override
  public @Nullable Entry skip(Entry current, RangeTombstone range) {
    if (!range.isNotPassed(current, direction)) {
      return current;
    }
    if (range != skipped) {
      skipped = range;
      newerKeys = null;
      patience = 0;
    }
    if (newerKeys == null) {
      patience += WRITES_PER_TRY;
      newerKeys = keysWrittenSince(range);
    }
    if (newerKeys == null || current.sequence >= range.sequence) {
      return current;
    }
    boolean forward = direction == Direction.FORWARD;
    byte[] newer =
        forward ? newerKeys.higher(current.copyKey()) : newerKeys.lower(current.copyKey());
    byte[] target =
        newer == null ? range.exit(direction) : forward ? newer : Bytes.successor(newer);
    return target == null ? null : seek(target);
  }

  private @Nullable NavigableSet<byte[]> keysWrittenSince(RangeTombstone range) {
    NavigableSet<byte[]> found = new TreeSet<>(Arrays::compareUnsigned);
    Entry key = new Entry();
    IntConsumer collector =
        node -> {
          nodes.readKey(node, key);
          if (key.compareKey(range.from) >= 0 && range.endsAfter(key.key, 0, key.keyLength)) {
            found.add(key.copyKey());
          }
        };
    return log.forEach(range.sequence, visible, patience, collector) ? found : null;
  }

  /** Stops at the first node from this one on that has a visible version. */
  private @Nullable Entry settle(int start) {
    for (int node = start; node != 0; node = keys.next()) {
      version = versions.visible(nodes.arena.follow(node, KeyNodes.VERSIONS), visible);
      while (wanted == Wanted.BASE && version != 0 && versions.kind(version).isOperand()) {
        version = versions.older(version);
      }
      if (version != 0) {
        nodes.readKey(node, entry);
        versions.read(version, entry);
        return entry;
      }
    }
    return null;
  }
}
