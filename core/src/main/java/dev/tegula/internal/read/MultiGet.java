package dev.tegula.internal.read;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.CacheLines;
import dev.tegula.internal.util.ReusableBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One get of many keys, which overlaps their waits for memory or for the disk. It belongs to the
 * caller's thread, and must be closed before the read state is unpinned.
 *
 * <p>Keys go in groups. While data is in memory, a group passes through each stage of a table
 * together, so that its cache misses overlap. Once a group has been slow, a {@link Prefetcher}
 * looks the next keys up on other threads. Neither changes an answer: each key is then read as
 * usual.
 */
final class MultiGet implements AutoCloseable {
  private static final int GROUP = 16;
  private static final int LEAD = 256;

  /**
   * The time allowed for each key. A group that exceeds this by more than one slow read is taken to
   * have waited for the disk.
   */
  private static final int SLOW_NANOS_PER_KEY = 20_000;

  /** The first cache lines of a value. The processor's own prefetching serves the rest. */
  private static final int VALUE_START = 2 * CacheLines.SIZE;

  private final Reader reader;
  private final ReadState state;
  private final List<byte[]> keys;
  private final PrefetchBudget budget;
  private final GetContext[] lookups;
  private final CacheLines lines = new CacheLines();
  private @Nullable Prefetcher prefetcher;
  private int requested;
  private boolean cold;

  /** {@code cold} says whether to expect to wait for the disk. */
  MultiGet(Reader reader, List<byte[]> keys, PrefetchBudget budget, boolean cold) {
    this.reader = reader;
    this.state = reader.state();
    this.keys = keys;
    this.budget = budget;
    this.cold = cold;
    this.lookups = new GetContext[Math.min(GROUP, keys.size())];
    Arrays.setAll(lookups, i -> new GetContext());
  }

  /** Returns whether its reads were still waiting for the disk at the end. */
  boolean isCold() {
    return cold;
  }

  /** Returns the values, and shows each lookup to an observer. */
  List<byte @Nullable []> run(Consumer<GetContext> observer) {
    List<byte @Nullable []> values = new ArrayList<>(keys.size());
    for (int from = 0; from < keys.size(); from += GROUP) {
      int count = Math.min(GROUP, keys.size() - from);
      for (int i = 0; i < count; i++) {
        lookups[i].start(state.order, keys.get(from + i), reader.visible());
      }
      long start = budget.scheduler().nanoTime();
      boolean readsAhead = cold;
      if (readsAhead) {
        readAheadOf(from);
      } else if (!state.order.isHashed()) {
        prefetchTables(count);
      }
      long bytes = resolve(count, observer, values);
      boolean slow = budget.wasSlow(start, bytes + (long) count * SLOW_NANOS_PER_KEY);
      cold =
          budget.enabled()
              && (readsAhead ? slow || requireNonNull(prefetcher).hasSlowReads() : slow);
    }
    return values;
  }

  /** Adds a group's values to a list, and returns their size. */
  private long resolve(int count, Consumer<GetContext> observer, List<byte @Nullable []> values) {
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      reader.resolve(lookups[i]);
      observer.accept(lookups[i]);
    }
    for (int i = 0; i < count; i++) {
      lookups[i].found.prefetchValue(VALUE_START);
    }
    for (int i = 0; i < count; i++) {
      byte[] value = state.valueOf(lookups[i]);
      bytes += value == null ? 0 : value.length;
      values.add(value);
    }
    return bytes;
  }

  /** Loads what a group will read in the first table whose filter passes each key. */
  private void prefetchTables(int count) {
    List<Table> tables = new ArrayList<>();
    int[] ends = new int[count];
    for (int i = 0; i < count; i++) {
      state.version().tables().addSpanning(lookups[i].key, lookups[i].key.length, tables);
      ends[i] = tables.size();
    }
    @Nullable TableReader[] readers = new TableReader[tables.size()];
    for (int at = 0; at < readers.length; at++) {
      readers[at] = tables.get(at).pinnedReader();
    }
    try {
      prefetchStages(readers, ends);
    } catch (CorruptionException e) {
      // A lookup reports it, if it needs that table.
    }
  }

  /** The readers of the n'th key end at {@code ends[n]}. */
  private void prefetchStages(@Nullable TableReader[] readers, int[] ends) {
    try {
      prefetch(TableReader.Stage.FILTER, readers, ends);
      @Nullable TableReader[] likely = likelyOf(readers, ends);
      prefetch(TableReader.Stage.INDEX, likely, ends);
      prefetch(TableReader.Stage.DATA, likely, ends);
    } finally {
      requireIntact(readers);
    }
  }

  private void prefetch(TableReader.Stage stage, @Nullable TableReader[] readers, int[] ends) {
    int at = 0;
    for (int i = 0; i < ends.length; i++) {
      for (; at < ends[i]; at++) {
        TableReader table = readers[at];
        if (table != null) {
          table.prefetch(stage, lookups[i], lines);
        }
      }
    }
    lines.load();
  }

  /** Keeps the first reader of each key whose filter passes it. */
  private @Nullable TableReader[] likelyOf(@Nullable TableReader[] readers, int[] ends) {
    @Nullable TableReader[] likely = new TableReader[readers.length];
    for (int i = 0; i < ends.length; i++) {
      for (int at = i == 0 ? 0 : ends[i - 1]; at < ends[i]; at++) {
        TableReader table = readers[at];
        if (table != null && table.mayContain(lookups[i])) {
          likely[at] = table;
          break;
        }
      }
    }
    return likely;
  }

  private static void requireIntact(@Nullable TableReader[] readers) {
    for (TableReader table : readers) {
      if (table != null) {
        table.content().requireIntact();
      }
    }
  }

  /** Has other threads look up the keys after one, which the caller reads itself. */
  private void readAheadOf(int current) {
    prefetcher = prefetcher == null ? new Prefetcher(budget) : prefetcher;
    requested = Math.max(requested, current + 1);
    for (; requested < Math.min(keys.size(), current + LEAD); requested++) {
      byte[] key = keys.get(requested);
      prefetcher.add(scratch -> readAhead(key, scratch), requested - current);
    }
  }

  /** Runs on another thread, so it touches nothing of a transaction and calls no merger. */
  private int readAhead(byte[] key, ReusableBuffer scratch) {
    GetContext lookup = state.order.lookup(key, reader.visible());
    state.find(lookup);
    if (!lookup.found.kind.isBlob()) {
      return lookup.found.valueLength;
    }
    BlobHandle handle = lookup.found.handle();
    return Prefetcher.ofBlob(state.sourceOf(handle), key.length, handle).read(scratch);
  }

  @Override
  public void close() {
    if (prefetcher != null) {
      prefetcher.close();
    }
  }
}
