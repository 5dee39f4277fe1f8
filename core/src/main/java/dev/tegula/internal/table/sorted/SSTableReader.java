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
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.format.Filter;
import dev.tegula.internal.table.format.TableProperties;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.CacheLines;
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
  public void prefetch(Stage stage, GetContext lookup, CacheLines lines) {
    switch (stage) {
      case FILTER -> filter.prefetch(lookup.hash, lines);
      case INDEX -> {
        lookup.place = index.nodeOf(lookup.key);
        index.prefetch(lookup.place, lines);
      }
      case DATA -> {
        lookup.place = index.blockIn(lookup.place, lookup.key);
        lookup.placeOwner = this;
        // A block that has been checked is not compressed, and is likely to be in memory.
        if (mapping != null && checked.contains(lookup.place) && !pageFaults.isCold()) {
          int end = (int) index.offset(lookup.place + 1);
          lines.add(mapping, Math.max((int) index.offset(lookup.place), end - Block.TOUCHED), end);
        }
      }
    }
  }

  @Override
  public boolean search(GetContext lookup) {
    Block block = lookup.scratch instanceof Block spare ? spare : new Block();
    if (lookup.scratch != block) {
      lookup.scratch = block;
    }
    if (lookup.found.kind != EntryKind.DELETE && block.reuses(lookup.found.values)) {
      lookup.detachValue();
    }
    int number = lookup.placeOwner == this ? lookup.place : index.blockOf(lookup.key);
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
    return new SSTableCursor(this, direction, false);
  }

  @Override
  public EntryCursor scan(Direction direction) {
    return new SSTableCursor(this, direction, true);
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
    load(part, block, BlockAccess.BACKGROUND);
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

  /** Loads a block, which stays valid until the next is loaded or the reader is closed. */
  void load(int number, Block into, BlockAccess access) {
    if (number < 0 || number >= index.blocks()) {
      throw origin.damaged(
          index.offset(Math.max(number, 0)), "a key's versions run past the edge of the table");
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
    boolean mapped = access.isSequential() || !pageFaults.isCold();
    if (mapping != null && mapped && checked.contains(number)) {
      into.reset(mapping, (int) start, (int) end, runSequence);
      return;
    }
    ByteBuffer cached = anyCompressed ? cache.get(cacheKey, number, into.decoded) : null;
    if (cached != null) {
      into.reset(cached, 0, cached.limit(), runSequence);
      return;
    }
    try {
      if (mapping == null || !mapped) {
        ByteBuffer stored = into.stored.take((int) (end - start));
        content.file().read(start, Bytes.arrayOf(stored), 0, stored.limit());
        loadCopy(number, stored, into, access);
      } else if (CompressedBlock.isCompressed(mapping, (int) end)) {
        ByteBuffer stored = into.stored.take((int) (end - start));
        mapping.get((int) start, Bytes.arrayOf(stored), 0, stored.limit());
        loadCopy(number, stored, into, access);
      } else {
        Checksum.verify(mapping, (int) start, (int) (end - start) - Integer.BYTES, origin, start);
        content.requireIntact();
        into.reset(mapping, (int) start, (int) end, runSequence);
        into.check(origin);
        checked.add(number);
      }
    } catch (IllegalArgumentException e) {
      throw origin.damaged(start, e.getMessage());
    }
  }

  /** Verifies and loads a block that has been copied to the heap, and may be compressed. */
  private void loadCopy(int number, ByteBuffer stored, Block into, BlockAccess access) {
    Checksum.verify(stored, 0, stored.limit() - Integer.BYTES, origin, index.offset(number));
    boolean compressed = CompressedBlock.isCompressed(stored, stored.limit());
    ByteBuffer plain =
        compressed ? CompressedBlock.decompress(stored, into.decoded, origin) : stored;
    into.reset(plain, 0, plain.limit(), runSequence);
    into.check(origin);
    if (compressed && access != BlockAccess.BACKGROUND) {
      if (!anyCompressed) {
        anyCompressed = true;
      }
      if (access == BlockAccess.SCAN) {
        cache.putIfRoom(cacheKey, number, plain);
      } else {
        cache.put(cacheKey, number, plain);
      }
    }
  }
}
