package dev.tegula.internal.view;

import dev.tegula.StoreException;
import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Entry;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Reads the separated values of one scan, which lie all over their files, and reads ahead when they
 * turn out not to be cached. It belongs to the scan's thread.
 *
 * <p>Some reads are timed. After a few slow ones with no seek between, a second cursor scouts ahead
 * and hands addresses to a {@link Warmer}. Its lead starts small, so that a short scan wastes
 * little, and is bounded in entries and bytes. It is dropped when the warmer finds everything
 * cached.
 */
final class ScanValues implements AutoCloseable {
  private static final int TIME_EVERY = 16;
  private static final int SUSPICION_TO_START = 8;
  private static final int SUSPICION_PER_SLOW_READ = 4;
  private static final int FIRST_LEAD = 4;

  /** The lead grows by one in this many values, which bounds the share that is read in vain. */
  private static final int VALUES_PER_STEP = 8;

  private static final int MAX_LEAD = 256;
  private static final long MAX_LEAD_BYTES = 8 << 20;

  private final View view;
  private final LiveKeys keys;
  private final Prefetch prefetch;
  private int untimed = 1;
  private int suspicion;
  private @Nullable Warmer warmer;
  private @Nullable LiveKeys scout;

  /** The sizes of the values between the scan and its scout. */
  private final Deque<Integer> lead = new ArrayDeque<>(0);

  private long leadBytes;

  /** How many values have been read since the scout set out. */
  private long followed;

  ScanValues(View view, LiveKeys keys, Prefetch prefetch) {
    this.view = view;
    this.keys = keys;
    this.prefetch = prefetch;
  }

  /** Notes that the scan has moved on by one key. */
  void stepped() {
    if (scout != null) {
      Integer size = lead.poll();
      if (size == null) {
        reset(); // It has stopped asking for values, and overtaken the scout.
      } else {
        leadBytes -= size;
      }
    }
  }

  byte[] read(Entry entry) {
    Address address = entry.address();
    if (scout != null) {
      scoutAhead(scout);
    }
    boolean timed = scout == null && prefetch.enabled() && (suspicion > 0 || --untimed < 0);
    long start = timed ? prefetch.scheduler().nanoTime() : 0;
    byte[] value = view.read(view.order.userKey(entry), address);
    if (timed) {
      untimed = TIME_EVERY;
      suspicion =
          prefetch.wasSlow(start, value.length)
              ? suspicion + SUSPICION_PER_SLOW_READ
              : Math.max(0, suspicion - 1);
      if (suspicion >= SUSPICION_TO_START) {
        scout = keys.after(entry);
        followed = 0;
        scoutAhead(scout);
      }
    }
    return value;
  }

  private void scoutAhead(LiveKeys ahead) {
    if (warmer == null) {
      warmer = new Warmer(prefetch);
    }
    if (warmer.takeCachedStreak(MAX_LEAD)) {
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
        Address address = entry.kind.isAddress() ? entry.address() : null;
        int size = address == null ? 0 : address.length();
        lead.add(size);
        leadBytes += size;
        if (address != null) {
          warmer.add(
              new Warmer.Request(
                  view.sourceOf(address), entry.keyLength - view.order.prefix(), address),
              lead.size());
        }
      }
    } catch (StoreException e) {
      reset(); // The scan itself reports this, if it gets that far.
    }
  }

  /** Stops reading ahead, as after a seek. */
  void reset() {
    scout = null;
    suspicion = 0;
    lead.clear();
    leadBytes = 0;
    if (warmer != null) {
      warmer.cancel();
    }
  }

  /** Returns once no other thread is reading for this scan. */
  @Override
  public void close() {
    if (warmer != null) {
      warmer.close();
    }
  }
}
