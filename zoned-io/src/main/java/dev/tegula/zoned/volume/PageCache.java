package dev.tegula.zoned.volume;

import dev.tegula.zoned.device.ZoneDevice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves reads of any alignment from the device, through a bounded cache in direct memory.
 *
 * <p>Pages are spread over shards. Each shard allocates its memory on first use, and is guarded by
 * its own monitor. Pages are keyed by {@link DataZone} object, which is never reused after a reset,
 * so stale pages need no invalidation.
 */
final class PageCache implements AutoCloseable {
  private static final int MIN_PAGE = 16 << 10;
  private static final int SHARD_PAGES = 64;

  /** The read-ahead, in pages. A read of at least this size bypasses the cache. */
  private static final int LONG_READ_PAGES = 8;

  private record Page(DataZone zone, long number) {}

  /**
   * A cached page. It is short if the zone's write pointer was inside the page when it was loaded.
   */
  private record Slot(int index, int length) {}

  private final ZoneDevice device;
  private final int pageSize;
  private final List<Shard> shards;

  PageCache(ZoneDevice device, long bytes) {
    this.device = device;
    this.pageSize = Math.max(MIN_PAGE, device.blockSize());
    this.shards = Stream.generate(Shard::new).limit(bytes / SHARD_PAGES / pageSize).toList();
  }

  /** Reads bytes below the write pointer of a zone that the caller has pinned. */
  void read(DataZone zone, long offset, byte[] into, int from, int length, boolean sequential) {
    if (shards.isEmpty() || length >= LONG_READ_PAGES * pageSize) {
      readUncached(zone, offset, into, from, length);
      return;
    }
    int done = 0;
    while (done < length) {
      Page page = new Page(zone, (offset + done) / pageSize);
      int start = (int) ((offset + done) % pageSize);
      int count = Math.min(length - done, pageSize - start);
      if (!shardOf(page).copy(page, start, into, from + done, count)) {
        int wanted = sequential ? LONG_READ_PAGES : (start + length - done - 1) / pageSize + 1;
        byte[] loaded = load(page, wanted);
        count = Math.min(length - done, loaded.length - start);
        System.arraycopy(loaded, start, into, from + done, count);
      }
      done += count;
    }
  }

  private void readUncached(DataZone zone, long offset, byte[] into, int from, int length) {
    int limit = 2 * LONG_READ_PAGES * pageSize;
    long end = Blocks.ceiling(offset + length, zone.blockSize);
    long at = Blocks.floor(offset, zone.blockSize);
    byte[] piece = new byte[(int) Math.min(limit, end - at)];
    for (; at < end; at += limit) {
      int size = (int) Math.min(limit, end - at);
      device.read(zone.index, at, piece, 0, size);
      long first = Math.max(at, offset);
      long last = Math.min(at + size, offset + length);
      System.arraycopy(
          piece, (int) (first - at), into, from + (int) (first - offset), (int) (last - first));
    }
  }

  private byte[] load(Page first, int pages) {
    long offset = first.number * pageSize;
    byte[] bytes = new byte[(int) Math.min((long) pages * pageSize, first.zone.written - offset)];
    device.read(first.zone.index, offset, bytes, 0, bytes.length);
    for (int at = 0; at < bytes.length; at += pageSize) {
      Page page = new Page(first.zone, first.number + at / pageSize);
      shardOf(page).put(page, bytes, at, Math.min(pageSize, bytes.length - at));
    }
    return bytes;
  }

  private Shard shardOf(Page page) {
    return shards.get(Math.floorMod(page.zone.index * 0x9E3779B1L + page.number, shards.size()));
  }

  @Override
  public void close() {
    shards.forEach(Shard::close);
  }

  private final class Shard {
    /** Least recently used first. */
    private final Map<Page, Slot> slots = new LinkedHashMap<>(16, 0.75f, true);

    private @Nullable ByteBuf memory;
    private boolean closed;

    synchronized boolean copy(Page page, int start, byte[] into, int from, int length) {
      Slot slot = slots.get(page);
      if (memory == null || slot == null || start + length > slot.length) {
        return false;
      }
      memory.getBytes(slot.index * pageSize + start, into, from, length);
      return true;
    }

    synchronized void put(Page page, byte[] bytes, int from, int length) {
      if (memory == null && !closed) {
        allocate();
      }
      if (memory != null) {
        Slot old = slots.remove(page);
        if (old == null && slots.size() == SHARD_PAGES) {
          old = slots.remove(slots.keySet().iterator().next());
        }
        int index = old == null ? slots.size() : old.index;
        memory.setBytes(index * pageSize, bytes, from, length);
        slots.put(page, new Slot(index, length));
      }
    }

    private void allocate() {
      int size = SHARD_PAGES * pageSize;
      try {
        memory = UnpooledByteBufAllocator.DEFAULT.directBuffer(size, size);
      } catch (OutOfMemoryError e) {
        // Do without this shard, since retrying the allocation on each read would be slow.
        closed = true;
      }
    }

    synchronized void close() {
      closed = true;
      if (memory != null) {
        memory.release();
        memory = null;
      }
    }
  }
}
