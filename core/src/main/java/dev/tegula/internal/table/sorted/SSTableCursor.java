package dev.tegula.internal.table.sorted;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Iterates over an SSTable. A seek past the end of its key range reads nothing. */
final class SSTableCursor implements EntryCursor {
  private static final int NEARBY_BLOCKS = 64;

  private final SSTableReader table;
  private final boolean forward;
  private final boolean isScan;
  private final Block block = new Block();
  private final Entry entry = new Entry();
  private int number;
  private int slot;
  private int nearby;

  /** In reverse, where the current key starts. */
  private int newestNumber;

  private int newestSlot;

  SSTableCursor(SSTableReader table, Direction direction, boolean isScan) {
    this.isScan = isScan;
    this.table = table;
    entry.backing = table.content();
    this.forward = direction == Direction.FORWARD;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    try {
      Entry found = find(key);
      entry.backing.requireIntact();
      return found;
    } catch (RuntimeException | InternalError e) {
      entry.backing.requireIntact();
      throw e;
    }
  }

  @Override
  public @Nullable Entry next() {
    try {
      Entry found = step();
      entry.backing.requireIntact();
      return found;
    } catch (RuntimeException | InternalError e) {
      entry.backing.requireIntact();
      throw e;
    }
  }

  private @Nullable Entry find(byte @Nullable [] key) {
    boolean atStart = key == null ? forward : Arrays.compareUnsigned(key, table.firstKey) <= 0;
    boolean atEnd = key == null ? !forward : Arrays.compareUnsigned(table.lastKey, key) < 0;
    if (forward ? atEnd : atStart) {
      return null;
    }

    IndexBlock index = table.index;
    if (key == null || atStart || atEnd) {
      load(forward ? 0 : index.blocks() - 1);
      slot = forward ? 0 : block.count();
    } else {
      load(index.blockOf(key), BlockAccess.POINT);
      nearby = NEARBY_BLOCKS;
      slot = block.lowerBound(key);
    }
    if (!forward) {
      return previousKey();
    }
    slot--;
    return following();
  }

  private @Nullable Entry step() {
    if (forward || block.has(slot, Block.HAS_OLDER)) {
      return following();
    }
    if (number != newestNumber) {
      load(newestNumber);
    }
    slot = newestSlot;
    return previousKey();
  }

  private @Nullable Entry following() {
    if (++slot == block.count()) {
      if (number + 1 == table.index.blocks()) {
        return null;
      }
      load(number + 1);
      slot = 0;
    }
    block.read(slot, entry);
    return entry;
  }

  /** Moves to the newest version of the key before the current slot. */
  private @Nullable Entry previousKey() {
    if (number == 0 && slot == 0) {
      return null;
    }
    do {
      stepBack();
    } while (block.has(slot, Block.HAS_NEWER));
    newestNumber = number;
    newestSlot = slot;
    block.read(slot, entry);
    return entry;
  }

  private void stepBack() {
    if (slot == 0) {
      load(number - 1);
      slot = block.count();
    }
    slot--;
  }

  private void load(int target) {
    load(
        target,
        !isScan ? BlockAccess.BACKGROUND : nearby > 0 ? BlockAccess.NEARBY : BlockAccess.SCAN);
    nearby = Math.max(0, nearby - 1);
  }

  private void load(int target, BlockAccess access) {
    table.load(target, block, access);
    number = target;
    block.readPrefix(entry);
  }
}
