package dev.tegula.internal.read;

import dev.tegula.StoreException;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Reads the blobs of one scan, which are scattered over their files, and prefetches them if they
 * are not in the page cache. It belongs to the scan's thread.
 *
 * <p>Some reads are timed. After a few slow ones with no seek between, a second iterator runs ahead
 * and hands blob handles to a {@link Prefetcher}. Its lead starts small, so that a short scan
 * wastes little, and is bounded in entries and bytes. It stops once every blob is found cached.
 */
final class ScanBlobReader implements AutoCloseable {
  private static final int TIME_EVERY = 16;
  private static final int SUSPICION_TO_START = 8;
  private static final int SUSPICION_PER_SLOW_READ = 4;
  private static final int FIRST_LEAD = 4;

  /** The lead grows by one in this many values, which bounds the share that is read in vain. */
  private static final int VALUES_PER_STEP = 8;

  private static final int MAX_LEAD = 256;
  private static final long MAX_LEAD_BYTES = 8 << 20;

  private final ReadState readState;
  private final UserIterator keys;
  private final PrefetchBudget prefetch;
  private int untimed = 1;
  private int suspicion;
  private @Nullable Prefetcher prefetcher;
  private @Nullable UserIterator lookahead;

  /** The sizes of the values between the scan and the lookahead. */
  private final Deque<Integer> lead = new ArrayDeque<>(0);

  private long leadBytes;

  /** How many values have been read since the lookahead began. */
  private long followed;

  ScanBlobReader(UserIterator keys, PrefetchBudget prefetch) {
    this.readState = keys.reader.state();
    this.keys = keys;
    this.prefetch = prefetch;
  }

  /** Notes that the scan has moved on by one key. */
  void stepped() {
    if (lookahead != null) {
      Integer size = lead.poll();
      if (size == null) {
        reset(); // The scan has stopped reading values, and overtaken the lookahead.
      } else {
        leadBytes -= size;
      }
    }
  }

  byte[] read(Entry entry) {
    BlobHandle handle = entry.handle();
    if (lookahead != null) {
      lookAhead(lookahead);
    }
    boolean timed = lookahead == null && prefetch.enabled() && (suspicion > 0 || --untimed < 0);
    long start = timed ? prefetch.scheduler().nanoTime() : 0;
    byte[] value = readState.read(readState.order.userKey(entry), handle);
    if (timed) {
      untimed = TIME_EVERY;
      suspicion =
          prefetch.wasSlow(start, value.length)
              ? suspicion + SUSPICION_PER_SLOW_READ
              : Math.max(0, suspicion - 1);
      if (suspicion >= SUSPICION_TO_START) {
        lookahead = keys.after(entry);
        followed = 0;
        lookAhead(lookahead);
      }
    }
    return value;
  }

  private void lookAhead(UserIterator ahead) {
    if (prefetcher == null) {
      prefetcher = new Prefetcher(prefetch);
    }
    if (prefetcher.takeCachedStreak(MAX_LEAD)) {
      reset();
      return;
    }
    long leadLimit = Math.min(MAX_LEAD, FIRST_LEAD + followed++ / VALUES_PER_STEP);
    try {
      while (lead.size() < leadLimit && leadBytes < MAX_LEAD_BYTES) {
        Entry entry = ahead.next();
        if (entry == null) {
          return;
        }
        BlobHandle handle = entry.kind.isBlob() ? entry.handle() : null;
        int size = handle == null ? 0 : handle.length();
        lead.add(size);
        leadBytes += size;
        if (handle != null) {
          prefetcher.add(
              Prefetcher.ofBlob(
                  readState.sourceOf(handle), entry.keyLength - readState.order.prefix(), handle),
              lead.size());
        }
      }
    } catch (StoreException e) {
      reset(); // The scan itself reports this, if it gets that far.
    }
  }

  /** Stops reading ahead, as after a seek. */
  void reset() {
    UserIterator last = lookahead;
    lookahead = null;
    suspicion = 0;
    lead.clear();
    leadBytes = 0;
    if (prefetcher != null) {
      prefetcher.cancel();
    }
    if (last != null) {
      last.close();
    }
  }

  /** Returns once no other thread is reading for this scan. */
  @Override
  public void close() {
    if (prefetcher != null) {
      prefetcher.close();
    }
    if (lookahead != null) {
      lookahead.close();
    }
  }
}
