package dev.tegula.internal.table.hashed;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.util.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The entries of a table that is being written, numbered in order. Buckets cannot be counted until
 * the last has come, so the small ones wait here, in chunks that the garbage collector can move.
 */
final class PendingEntries {
  private static final int CHUNK_BITS = 16;
  private static final int CHUNK = 1 << CHUNK_BITS;

  /** The heap that each entry takes beside its bytes, here and while it is placed. */
  private static final int OVERHEAD = 56;

  private Encoder chunk = new Encoder();
  private final List<Encoder> chunks = new ArrayList<>(List.of(chunk));
  private long[] places = new long[256];
  private long[] hashes = new long[256];
  private int[] addresses = new int[256];
  private char[] sizes = new char[256];
  private int count;
  private long load;

  /** Records the hashes of an entry whose bytes are stored elsewhere, and returns its number. */
  int note(Entry entry, long hash) {
    if (count == places.length) {
      places = Arrays.copyOf(places, 2 * count);
      hashes = Arrays.copyOf(hashes, 2 * count);
      addresses = Arrays.copyOf(addresses, 2 * count);
      sizes = Arrays.copyOf(sizes, 2 * count);
    }
    places[count] = HashPartitioner.placeOf(entry.key);
    hashes[count] = hash;
    return count++;
  }

  /** Keeps an entry that is smaller than a bucket. */
  void keep(Entry entry, long hash) {
    if (chunk.size() > CHUNK - Bucket.SIZE) {
      chunk = new Encoder();
      chunk.reserve(CHUNK);
      chunks.add(chunk);
    }
    int item = note(entry, hash);
    int start = chunk.size();
    BucketEntry.writeKey(entry, chunk);
    chunk.put(entry.values, entry.valueOffset, entry.valueLength);
    addresses[item] = (chunks.size() - 1) << CHUNK_BITS | start;
    sizes[item] = (char) (chunk.size() - start);
    load += load(item);
  }

  int count() {
    return count;
  }

  long place(int item) {
    return places[item];
  }

  long hash(int item) {
    return hashes[item];
  }

  /** Returns the size of an item, or zero if it was not kept. */
  int size(int item) {
    return sizes[item];
  }

  /** Returns the room that a kept item takes in a bucket. */
  int load(int item) {
    return sizes[item] + Bucket.SLOT;
  }

  /** Returns the room that all the kept items take in buckets. */
  long load() {
    return load;
  }

  long heap() {
    return load + (long) count * OVERHEAD;
  }

  void copy(int item, Encoder out) {
    int address = addresses[item];
    out.put(chunks.get(address >>> CHUNK_BITS).array(), address & (CHUNK - 1), sizes[item]);
  }
}
