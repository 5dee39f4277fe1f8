package dev.tegula.internal.table.hashed;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Assigns entries to buckets, by LSM-trie's migration. Each starts in the bucket that its place
 * (its position in hash order) selects. While any bucket is overfull, the fullest migrates its
 * entries of highest rank to the emptiest, and is then final. Equal places have equal ranks, so the
 * versions of a key stay together.
 */
final class BucketBalancer {
  /** The bucket of an item that is in the overflow area. */
  static final int NOWHERE = -1;

  private static final int END = -1;

  private final PendingEntries items;
  private final int[] bucketOf;
  private final byte[] hops;

  /** The head of each bucket's linked list of items, which continues in {@code links}. */
  private final int[] heads;

  private final int[] links;
  private final int[] loads;
  private final int[] destinations;
  private final int[] marks;

  /** The buckets that sent items on, the most overloaded first. */
  private final List<Integer> sources = new ArrayList<>();

  BucketBalancer(PendingEntries items, HashPartitioner buckets) {
    this.items = items;
    bucketOf = new int[items.count()];
    hops = new byte[items.count()];
    links = new int[items.count()];
    heads = new int[buckets.count];
    loads = new int[buckets.count];
    destinations = IntStream.range(0, buckets.count).toArray();
    marks = new int[buckets.count];
    Arrays.fill(bucketOf, NOWHERE);
    Arrays.fill(heads, END);
    Arrays.fill(marks, Bucket.NO_MARK);
    for (int item = 0; item < items.count(); item++) {
      if (items.size(item) > 0) {
        put(item, buckets.sliceOf(items.place(item)));
      }
    }
    balance();
  }

  private void put(int item, int bucket) {
    bucketOf[item] = bucket;
    links[item] = heads[bucket];
    heads[bucket] = item;
    loads[bucket] += items.load(item);
  }

  private void balance() {
    TreeSet<Integer> open =
        new TreeSet<>((a, b) -> loads[a] != loads[b] ? loads[a] - loads[b] : a - b);
    IntStream.range(0, loads.length).forEach(open::add);
    while (!open.isEmpty() && loads[open.last()] > Bucket.CAPACITY) {
      int source = open.last();
      open.remove(source);
      int destination =
          open.isEmpty() || loads[open.first()] >= Bucket.CAPACITY ? source : open.first();
      open.remove(destination);
      migrate(source, destination);
      if (destination != source) {
        open.add(destination);
      }
    }
  }

  /** Migrates a bucket's excess: to the overflow area, if it is its own destination. */
  private void migrate(int source, int destination) {
    int[] members = members(source);
    long[] ranked = new long[members.length];
    Arrays.setAll(
        ranked, i -> (long) Bucket.rank(items.place(members[i]), source) << 32 | members[i]);
    Arrays.sort(ranked);
    int fitting = 0;
    for (int load = items.load((int) ranked[0]); load <= Bucket.CAPACITY; ) {
      load += items.load((int) ranked[++fitting]);
    }
    marks[source] = (int) (ranked[fitting] >>> 32);
    destinations[source] = destination;
    sources.add(source);
    heads[source] = END;
    loads[source] = 0;
    for (int item : members) {
      if (!Bucket.hasLeft(items.place(item), source, marks[source])) {
        put(item, source);
      } else if (destination != source && hops[item]++ < Bucket.MAX_HOPS) {
        put(item, destination);
      } else {
        bucketOf[item] = NOWHERE;
      }
    }
  }

  /** Returns the items of a bucket, in order. */
  int[] members(int bucket) {
    int count = 0;
    for (int item = heads[bucket]; item != END; item = links[item]) {
      count++;
    }
    int[] members = new int[count];
    for (int item = heads[bucket]; item != END; item = links[item]) {
      members[--count] = item;
    }
    Arrays.sort(members);
    return members;
  }

  int bucketOf(int item) {
    return bucketOf[item];
  }

  boolean hasMoved(int item) {
    return hops[item] > 0;
  }

  int destination(int bucket) {
    return destinations[bucket];
  }

  int mark(int bucket) {
    return marks[bucket];
  }

  /** Returns up to {@code count} of the buckets that were most overloaded, in order of number. */
  List<Integer> busiest(int count) {
    return sources.stream().limit(count).sorted().toList();
  }
}
