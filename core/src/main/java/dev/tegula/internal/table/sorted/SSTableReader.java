package dev.tegula.internal.table.sorted;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.common.collect.Range;
import dev.tegula.internal.cache.BlockCache;
import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.io.VerifiedBlocks;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.format.Filter;
import dev.tegula.internal.table.format.TableProperties;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open SSTable. Thread-safe until it is closed. */
public final class SSTableReader implements TableReader {
  final byte[] firstKey;
  final byte[] lastKey;
  final IndexBlock index;

  private final FileContent content;
  private final TableProperties properties;
  private final @Nullable ByteBuffer mapping;
  private final FileLocation origin;
  private final Filter filter;
  private final VerifiedBlocks checked;
  private final BlockCache cache;
  private final PageFaultDetector pageFaults;
  private final long cacheKey;
  private final long runSequence;

  /** Lets uncompressed tables skip the block cache. A stale read costs one more decompression. */
  private boolean anyCompressed;

  /** Reads a table. It owns the content once this returns. */
  public SSTableReader(
      FileContent content,
      Run run,
      TableProperties properties,
      BlockCache cache,
      PageFaultDetector pageFaults) {
    this.properties = properties;
    this.pageFaults = pageFaults;
    this.cache = cache;
    this.cacheKey = cache.newTable();
    this.runSequence = run.newestSequence();
    this.firstKey = run.span().first().toByteArray();
    this.lastKey = run.span().last().toByteArray();
    this.content = content;
    this.mapping = content.mapping();
    this.origin = content.origin();
    Footer footer = Footer.read(content, properties.bodyLength());
    int length = (int) footer.metadataLength(properties.bodyLength());
    int split = footer.indexLength();
    ByteBuffer metadata = content.resident(footer.dataLength(), length);
    try {
      int prefix = IndexBlock.prefixOf(firstKey, lastKey);
      ByteBuffer indexBytes = metadata.slice(0, split).order(LITTLE_ENDIAN);
      index = new IndexBlock(indexBytes, footer.blocks(), prefix, footer.dataLength());
      filter = footer.filter().read(metadata.slice(split, length - split).order(LITTLE_ENDIAN));
    } catch (IllegalArgumentException e) {
      throw origin.damaged(footer.dataLength(), e.getMessage());
    }
    checked = new VerifiedBlocks(index.blocks());
  }

  @Override
  public boolean mayContain(GetContext lookup) {
    return filter.mayContain(lookup.hash);
  }

  @Override
  public boolean search(GetContext lookup) {
    Block block = lookup.scratch instanceof Block spare ? spare : new Block();
    if (lookup.scratch != block) {
      lookup.scratch = block;
    }
    int number = index.blockOf(lookup.key);
    load(number, block, BlockAccess.POINT);
    lookup.note(block.bytes());
    int i = block.lowerBound(lookup.key);
    if (i == block.count() || !block.holds(i, lookup.key)) {
      return false;
    }
    while (block.sequence(i) > lookup.visible || block.offer(i, lookup)) {
      if (!block.has(i, Block.HAS_OLDER)) {
        return true;
      }
      if (++i == block.count()) {
        load(++number, block, BlockAccess.POINT);
        lookup.note(block.bytes());
        i = 0;
      }
    }
    return true;
  }

  @Override
  public EntryCursor cursor(Direction direction) {
    return new SSTableCursor(this, direction);
  }

  @Override
  public FileContent content() {
    return content;
  }

  @Override
  public TableProperties properties() {
    return properties;
  }

  @Override
  public int parts() {
    return index.blocks();
  }

  @Override
  public void forEachIn(int part, Consumer<Entry> visitor) {
    Block block = new Block();
    Entry entry = new Entry();
    entry.backing = content;
    load(part, block, BlockAccess.SEQUENTIAL);
    block.readPrefix(entry);
    for (int slot = 0; slot < block.count(); slot++) {
      block.read(slot, entry);
      visitor.accept(entry);
    }
  }

  @Override
  public int partOf(byte[] key) {
    return index.blockOf(key);
  }

  @Override
  public long bytesOf(int fromPart, int toPart) {
    return index.offset(toPart) - index.offset(fromPart);
  }

  @Override
  public Range<Key> keysOf(int part) {
    byte[] from = index.separator(part, firstKey);
    // A block may start with older versions of the key whose successor is its separator.
    boolean continues = part > 0 && from.length > 0 && from[from.length - 1] == 0;
    byte[] to = part + 1 < parts() ? index.separator(part + 1, firstKey) : Bytes.successor(lastKey);
    return Range.closedOpen(
        Key.of(continues ? Arrays.copyOf(from, from.length - 1) : from), Key.of(to));
  }

  @Override
  public EntryCursor skippingDamage(Consumer<Range<Key>> lost) {
    return new IntactBlockCursor(this, lost);
  }

  /** Loads a block, which stays valid until the reader is closed. */
  void load(int number, Block into, BlockAccess access) {
    if (number < 0 || number >= index.blocks()) {
      throw origin.damaged(index.offset(Math.max(number, 0)), "a key's versions run off the table");
    }
    long start = index.offset(number);
    long end = index.offset(number + 1);
    content.requireIntact();
    if (access == BlockAccess.POINT && mapping != null) {
      long began = pageFaults.begin();
      load(number, start, end, into, access);
      pageFaults.end(began, end - start);
    } else {
      load(number, start, end, into, access);
    }
  }

  private void load(int number, long start, long end, Block into, BlockAccess access) {
    ByteBuffer decoded = anyCompressed ? cache.get(cacheKey, number) : null;
    if (decoded != null) {
      into.reset(decoded, 0, decoded.limit(), runSequence);
      return;
    }
    if (mapping == null || (access != BlockAccess.SEQUENTIAL && pageFaults.isCold())) {
      byte[] block = new byte[(int) (end - start)];
      content.file().read(start, block, 0, block.length);
      decoded = check(Bytes.wrap(block), 0, block.length, into, start);
    } else if (!checked.contains(number)) {
      decoded = check(mapping, (int) start, (int) end, into, start);
      if (decoded == null) {
        checked.add(number);
      }
    } else {
      into.reset(mapping, (int) start, (int) end, runSequence);
    }
    if (decoded != null && access == BlockAccess.POINT) {
      anyCompressed = true;
      cache.put(cacheKey, number, decoded);
    }
  }

  /** Verifies and loads a block. Returns its decompressed bytes, if it was compressed. */
  private @Nullable ByteBuffer check(
      ByteBuffer bytes, int start, int end, Block into, long position) {
    Checksum.verify(bytes, start, end - start - Integer.BYTES, origin, position);
    try {
      ByteBuffer decoded =
          CompressedBlock.isCompressed(bytes, end)
              ? CompressedBlock.decompress(bytes, start, end, origin)
              : null;
      content.requireIntact();
      if (decoded == null) {
        into.reset(bytes, start, end, runSequence);
      } else {
        into.reset(decoded, 0, decoded.limit(), runSequence);
      }
      into.check(origin);
      return decoded;
    } catch (IllegalArgumentException e) {
      throw origin.damaged(position, e.getMessage());
    }
  }
}
