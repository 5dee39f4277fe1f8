package dev.tegula.internal.key;

import dev.tegula.internal.util.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges cursors of one direction, through a binary heap whose top is replaced in place. */
public final class MergingCursor implements EntryCursor {
  private final EntryCursor[] sources;
  private final boolean reverse;

  /** The current entry of each source, and the head of its key, which decides most comparisons. */
  private final Entry[] entries;

  private final long[] heads;

  /** The sources that are not exhausted. */
  private final int[] heap;

  private int size;

  private MergingCursor(List<EntryCursor> sources, Direction direction) {
    this.sources = sources.toArray(EntryCursor[]::new);
    this.reverse = direction == Direction.REVERSE;
    this.entries = new Entry[sources.size()];
    this.heads = new long[sources.size()];
    this.heap = new int[sources.size()];
  }

  public static EntryCursor of(List<EntryCursor> sources, Direction direction) {
    return sources.size() == 1 ? sources.get(0) : new MergingCursor(sources, direction);
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    size = 0;
    for (int source = 0; source < sources.length; source++) {
      if (accept(source, sources[source].seek(key))) {
        heap[size++] = source;
      }
    }
    return rebuild();
  }

  @Override
  public @Nullable Entry skip(Entry current, RangeTombstone range) {
    int before = size;
    size = 0;
    for (int i = 0; i < before; i++) {
      int source = heap[i];
      if (accept(source, sources[source].skip(entries[source], range))) {
        heap[size++] = source;
      }
    }
    return rebuild();
  }

  private @Nullable Entry rebuild() {
    for (int i = size / 2 - 1; i >= 0; i--) {
      siftDown(i);
    }
    return size == 0 ? null : entries[heap[0]];
  }

  @Override
  public @Nullable Entry next() {
    int top = heap[0];
    if (!accept(top, sources[top].next())) {
      if (--size == 0) {
        return null;
      }
      heap[0] = heap[size];
    }
    siftDown(0);
    return entries[heap[0]];
  }

  @Override
  public void close() {
    for (EntryCursor source : sources) {
      source.close();
    }
  }

  private boolean accept(int source, @Nullable Entry entry) {
    if (entry == null) {
      return false;
    }
    if (entries[source] != entry) {
      entries[source] = entry;
    }
    heads[source] = Bytes.head(entry.key, 0, entry.keyLength);
    return true;
  }

  private void siftDown(int from) {
    int source = heap[from];
    int hole = from;
    for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
        child++;
      }
      if (!precedes(heap[child], source)) {
        break;
      }
      heap[hole] = heap[child];
      hole = child;
    }
    heap[hole] = source;
  }

  private boolean precedes(int a, int b) {
    int order = Long.compareUnsigned(heads[a], heads[b]);
    if (order == 0) {
      order = entries[a].compareKey(entries[b]);
    }
    return order == 0 ? entries[a].sequence > entries[b].sequence : (order < 0) != reverse;
  }
}
