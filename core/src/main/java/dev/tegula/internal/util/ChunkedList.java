package dev.tegula.internal.util;

import com.google.common.collect.Lists;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/** An immutable list in chunks, so that an edited copy can share the chunks it does not change. */
public final class ChunkedList<T> extends AbstractList<T> implements RandomAccess {
  private static final int MAX_CHUNK = 128;

  /** None of them is empty. */
  public final List<List<T>> chunks;

  /** The index of each chunk's first element, followed by the size. */
  private final int[] starts;

  private ChunkedList(List<List<T>> chunks) {
    this.chunks = List.copyOf(chunks);
    this.starts = new int[chunks.size() + 1];
    for (int i = 0; i < chunks.size(); i++) {
      starts[i + 1] = starts[i] + chunks.get(i).size();
    }
  }

  /** Returns the list itself if it is chunked already. */
  public static <T> ChunkedList<T> copyOf(List<T> list) {
    return list instanceof ChunkedList<T> chunked
        ? chunked
        : new ChunkedList<T>(List.of()).replace(0, 0, list);
  }

  /** Returns a copy in which the elements of one range have been replaced. */
  public ChunkedList<T> replace(int from, int to, List<T> replacement) {
    int first = chunkOf(from);
    int end = Math.min(chunks.size(), chunkOf(to) + 1);
    if (first > 0 && starts[end] - starts[first] - (to - from) < MAX_CHUNK / 4) {
      first--; // Merging with the chunk before keeps chunks from becoming tiny and many.
    }
    List<T> elements = new ArrayList<>(subList(starts[first], from));
    elements.addAll(replacement);
    elements.addAll(subList(to, starts[end]));
    List<List<T>> after = new ArrayList<>(chunks.subList(0, first));
    int length = elements.size() / (elements.size() / MAX_CHUNK + 1) + 1;
    Lists.partition(elements, length).forEach(chunk -> after.add(List.copyOf(chunk)));
    after.addAll(chunks.subList(end, chunks.size()));
    return new ChunkedList<>(after);
  }

  public int chunkOf(int index) {
    int found = Arrays.binarySearch(starts, index);
    return found >= 0 ? found : -found - 2;
  }

  public int startOf(int chunk) {
    return starts[chunk];
  }

  @Override
  public T get(int index) {
    int chunk = chunkOf(index);
    return chunks.get(chunk).get(index - starts[chunk]);
  }

  @Override
  public int size() {
    return starts[chunks.size()];
  }
}
