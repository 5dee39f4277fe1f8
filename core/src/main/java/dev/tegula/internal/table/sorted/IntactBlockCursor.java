package dev.tegula.internal.table.sorted;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Range;
import dev.tegula.CorruptionException;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.spi.Key;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Walks an SSTable from its start, and skips the blocks that are damaged. */
final class IntactBlockCursor implements EntryCursor {
  private final SSTableReader table;
  private final Consumer<Range<Key>> lost;
  private final Block block = new Block();
  private final Entry entry = new Entry();
  private int nextBlock;
  private int slot;
  private int count;

  IntactBlockCursor(SSTableReader table, Consumer<Range<Key>> lost) {
    this.table = table;
    this.lost = lost;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    checkArgument(key == null, "A damaged table is only read from its start.");
    return next();
  }

  @Override
  public @Nullable Entry next() {
    for (; slot == count; nextBlock++) {
      if (nextBlock == table.parts()) {
        return null;
      }
      try {
        table.load(nextBlock, block, BlockAccess.BACKGROUND);
        block.readPrefix(entry);
        slot = 0;
        count = block.count();
      } catch (CorruptionException e) {
        lost.accept(table.keysOf(nextBlock));
      }
    }
    block.read(slot++, entry);
    return entry;
  }
}
