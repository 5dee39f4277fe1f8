package dev.tegula.testing;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The entries of a run in a {@link TreeSimulator}, in unsigned order of key. Each has a version:
 * its sequence number, which is negative for a deletion. A load merges millions of entries, so they
 * are kept in arrays.
 */
final class SimulatedRun {
  /** A condition on one entry. */
  interface Condition {
    boolean holds(long key, long version);
  }

  private final long[] keys;
  private final long[] versions;

  private SimulatedRun(long[] keys, long[] versions) {
    this.keys = keys;
    this.versions = versions;
  }

  static SimulatedRun of(Map<Long, Long> versions) {
    long[] keys =
        versions.keySet().stream().sorted(Long::compareUnsigned).mapToLong(key -> key).toArray();
    return new SimulatedRun(keys, Arrays.stream(keys).map(versions::get).toArray());
  }

  /** Returns the newest version of each key in one run or more. */
  static SimulatedRun merge(List<SimulatedRun> runs) {
    int half = runs.size() / 2;
    return half == 0
        ? runs.get(0)
        : merge(runs.subList(0, half)).mergedWith(merge(runs.subList(half, runs.size())));
  }

  private SimulatedRun mergedWith(SimulatedRun other) {
    SimulatedRun merged =
        new SimulatedRun(new long[size() + other.size()], new long[size() + other.size()]);
    int count = 0;
    for (int i = 0, j = 0; i < size() || j < other.size(); count++) {
      int order =
          i == size() ? 1 : j == other.size() ? -1 : Long.compareUnsigned(keys[i], other.keys[j]);
      merged.keys[count] = order <= 0 ? keys[i] : other.keys[j];
      long mine = order <= 0 ? versions[i++] : 0;
      long theirs = order >= 0 ? other.versions[j++] : 0;
      merged.versions[count] = Math.abs(mine) > Math.abs(theirs) ? mine : theirs;
    }
    return merged.slice(0, count);
  }

  SimulatedRun without(Condition unwanted) {
    SimulatedRun kept = new SimulatedRun(new long[size()], new long[size()]);
    int count = 0;
    for (int i = 0; i < size(); i++) {
      if (!unwanted.holds(keys[i], versions[i])) {
        kept.keys[count] = keys[i];
        kept.versions[count++] = versions[i];
      }
    }
    return kept.slice(0, count);
  }

  /** Returns the entries from one index up to another, which is left out. */
  SimulatedRun slice(int from, int to) {
    return new SimulatedRun(
        Arrays.copyOfRange(keys, from, to), Arrays.copyOfRange(versions, from, to));
  }

  /** Returns the entries from one key to another, both included. */
  SimulatedRun between(long first, long last) {
    return slice(
        firstIndex((key, version) -> Long.compareUnsigned(key, first) >= 0),
        firstIndex((key, version) -> Long.compareUnsigned(key, last) > 0));
  }

  /** Returns the index from which a condition holds to the end, or the size if it never does. */
  int firstIndex(Condition reached) {
    int low = 0;
    int high = size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (reached.holds(keys[middle], versions[middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  boolean hasOlder(long key, long version) {
    int index = firstIndex((other, any) -> Long.compareUnsigned(other, key) >= 0);
    return index < size() && keys[index] == key && Math.abs(versions[index]) < Math.abs(version);
  }

  int size() {
    return keys.length;
  }

  long firstKey() {
    return keys[0];
  }

  long lastKey() {
    return keys[keys.length - 1];
  }

  LongStream versions() {
    return Arrays.stream(versions);
  }
}
