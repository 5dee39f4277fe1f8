package dev.tegula.internal.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.filter.Filter;
import dev.tegula.internal.format.Backing;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Slice;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An open table, safe for any number of threads until it is closed.
 *
 * <p>A mapped block is checked when it is first read. Readers share the record of that without a
 * lock, since a lost update only means that a block is checked again.
 */
final class TableReader implements AutoCloseable {
  private final Content content;
  private final @Nullable ByteBuffer mapping;
  private final Origin origin;
  private final Index index;
  private final Filter filter;
  private final int[] checked;

  private TableReader(Content content, Origin origin, Table table) {
    this.content = content;
    this.mapping = content.mapping();
    this.origin = origin;
    Footer footer = Footer.read(content, table.run(), origin);
    int length = (int) footer.metadataLength(table.run());
    int split = footer.indexLength();
    ByteBuffer metadata = content.resident(footer.dataLength(), length);
    try {
      int prefix = Table.sharedPrefix(table.firstKey, table.lastKey);
      index =
          new Index(
              metadata.slice(0, split).order(LITTLE_ENDIAN),
              footer.blocks(),
              prefix,
              footer.dataLength());
      filter = footer.filter().read(metadata.slice(split, length - split).order(LITTLE_ENDIAN));
    } catch (IllegalArgumentException e) {
      throw origin.damaged(footer.dataLength(), e.getMessage());
    }
    checked = new int[index.blocks() / Integer.SIZE + 1];
  }

  static TableReader open(Storage storage, Table table, boolean mapped) {
    Run run = table.run();
    Origin origin = new Origin(storage.location(), FileNames.table(run.file()), run.offset());
    long length = Math.max(run.bytes(), Footer.SIZE);
    Content content =
        Content.of(Slice.of(storage.open(origin.name()), run.offset()), length, mapped, origin);
    try {
      return new TableReader(content, origin, table);
    } catch (RuntimeException | Error e) {
      content.close();
      throw e;
    }
  }

  /** Offers the lookup the newest version that it may see. Its key must be in the table's span. */
  void get(Lookup lookup) {
    try {
      search(lookup);
      content.requireIntact();
    } catch (RuntimeException | InternalError e) {
      content.requireIntact();
      throw e;
    }
  }

  private void search(Lookup lookup) {
    if (!filter.mayContain(lookup.hash)) {
      lookup.filterNegatives++;
      return;
    }
    Block block = new Block();
    int number = index.blockOf(lookup.key);
    load(number, block);
    int i = block.lowerBound(lookup.key);
    if (i == block.count() || !block.holds(i, lookup.key)) {
      lookup.filterFalsePositives++;
      return;
    }
    lookup.filterPositives++;
    while (block.sequence(i) > lookup.visible) {
      if (!block.has(i, Block.HAS_OLDER)) {
        return;
      }
      if (++i == block.count()) {
        load(++number, block);
        i = 0;
      }
    }
    block.offer(i, lookup);
  }

  Backing backing() {
    return content;
  }

  Index index() {
    return index;
  }

  /** Points the view at a block, which stays valid until close. */
  void load(int number, Block into) {
    if (number < 0 || number >= index.blocks()) {
      throw origin.damaged(index.offset(Math.max(number, 0)), "a key's versions run off the table");
    }
    long start = index.offset(number);
    long end = index.offset(number + 1);
    content.requireIntact();
    if (mapping == null) {
      byte[] block = new byte[(int) (end - start)];
      content.read(start, block);
      check(Bytes.wrap(block), 0, block.length, into, start);
    } else if ((checked[number >>> 5] & (1 << number)) == 0) {
      check(mapping, (int) start, (int) end, into, start);
      checked[number >>> 5] |= 1 << number;
    } else {
      into.reset(mapping, (int) start, (int) end);
    }
  }

  private void check(ByteBuffer bytes, int start, int end, Block into, long position) {
    Checksum.verify(bytes, start, end - start - Integer.BYTES, origin, position);
    into.reset(bytes, start, end);
    try {
      into.check(origin);
    } catch (IllegalArgumentException e) {
      throw origin.damaged(position, e.getMessage());
    }
  }

  @Override
  public void close() {
    content.close();
  }
}
