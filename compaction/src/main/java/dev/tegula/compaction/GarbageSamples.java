package dev.tegula.compaction;

import dev.tegula.spi.Plan;
import dev.tegula.spi.Waste;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps the latest garbage sample of each leaf of a {@link ContainerTrie}, and decides when a leaf
 * needs a new one.
 */
final class GarbageSamples {
  /** A leaf that was under the limit is not sampled again until it has grown by this fraction. */
  private static final double STEP = 0.025;

  private record LeafId(int level, long prefix) {
    LeafId(Container container) {
      this(container.level(), container.prefix());
    }
  }

  /** A leaf's size, including its share of its ancestors' data. */
  private record Size(double bytes, double entries) {
    Size(ContainerTrie trie, Container leaf) {
      this(
          trie.withInherited(leaf, Container::bytes), trie.withInherited(leaf, Container::entries));
    }

    /**
     * Returns the fraction of this size that was added since an earlier one. In the worst case, all
     * of it overwrote older data.
     */
    double growthSince(Size earlier) {
      return Math.max(1 - earlier.bytes / bytes, 1 - earlier.entries / entries);
    }
  }

  private record Request(Plan.Sample sample, long version, Size size) {}

  private record Result(Request request, Waste waste) {}

  private final double limit;
  private final Map<LeafId, Request> requests = new HashMap<>();
  private final Map<LeafId, Result> results = new HashMap<>();

  /**
   * Takes the fraction of garbage that a leaf may have, counting its ancestors' data for the same
   * keys.
   */
  GarbageSamples(double limit) {
    this.limit = limit;
  }

  Plan request(ContainerTrie trie, Container leaf) {
    Plan.Sample sample = new Plan.Sample(leaf.pile());
    requests.put(new LeafId(leaf), new Request(sample, leaf.version(), new Size(trie, leaf)));
    return sample;
  }

  void record(Plan.Sample sample, Waste waste) {
    requests.forEach(
        (id, request) -> {
          if (request.sample.equals(sample)) {
            results.put(id, new Result(request, waste));
          }
        });
  }

  /** Returns the garbage found in a leaf, unless the leaf has changed since it was sampled. */
  Optional<Waste> current(Container leaf) {
    return Optional.ofNullable(results.get(new LeafId(leaf)))
        .filter(result -> result.request.version == leaf.version())
        .map(Result::waste);
  }

  /**
   * Returns whether a leaf has no sample, was over the limit, or has grown enough that it could be
   * over now.
   */
  boolean mayExceedLimit(ContainerTrie trie, Container leaf) {
    Result result = results.get(new LeafId(leaf));
    if (result == null || result.waste.total() >= limit) {
      return true;
    }
    double growth = new Size(trie, leaf).growthSince(result.request.size);
    return growth >= STEP && result.waste.total() + growth >= limit;
  }

  /** Drops the sample of a leaf that is about to be rewritten. */
  void forget(Container leaf) {
    requests.remove(new LeafId(leaf));
    results.remove(new LeafId(leaf));
  }

  /**
   * Drops the samples that were over the limit. Splitting an ancestor is about to make them stale.
   */
  void forgetOverLimit() {
    results.values().removeIf(result -> result.waste.total() >= limit);
  }
}
