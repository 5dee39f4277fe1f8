package dev.tegula.compaction;

import dev.tegula.spi.Plan;
import dev.tegula.spi.Waste;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What is known of the garbage in each leaf of a {@link ContainerTrie}, and when to look again. */
final class GarbageSamples {
  /** A leaf is sampled again only once it has grown by this share. */
  private static final double STEP = 0.025;

  private record LeafId(int level, long prefix) {
    LeafId(Container container) {
      this(container.level(), container.prefix());
    }
  }

  /** A leaf's size, with its share of all above it. */
  private record Size(double bytes, double entries) {
    Size(ContainerTrie trie, Container leaf) {
      this(
          trie.withInherited(leaf, Container::bytes), trie.withInherited(leaf, Container::entries));
    }

    /** Returns the share of this that came after an earlier size. Any of it may hide as much. */
    double growthSince(Size earlier) {
      return Math.max(1 - earlier.bytes / bytes, 1 - earlier.entries / entries);
    }
  }

  private record Request(Plan.Sample sample, long version, Size size) {}

  private record Result(Request request, Waste waste) {}

  private final double limit;
  private final Map<LeafId, Request> requests = new HashMap<>();
  private final Map<LeafId, Result> results = new HashMap<>();

  /** Keeps track of whether leaves, with what is above them, have more than this dead share. */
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

  /** Returns the waste in a leaf, if it was sampled as it is now. */
  Optional<Waste> current(Container leaf) {
    return Optional.ofNullable(results.get(new LeafId(leaf)))
        .filter(result -> result.request.version == leaf.version())
        .map(Result::waste);
  }

  /** Returns whether a leaf is over the limit, or could be by now. */
  boolean mayExceedLimit(ContainerTrie trie, Container leaf) {
    Result result = results.get(new LeafId(leaf));
    if (result == null || result.waste.total() >= limit) {
      return true;
    }
    double growth = new Size(trie, leaf).growthSince(result.request.size);
    return growth >= STEP && result.waste.total() + growth >= limit;
  }

  /** Drops what was known of a leaf that is about to be rewritten. */
  void forget(Container leaf) {
    requests.remove(new LeafId(leaf));
    results.remove(new LeafId(leaf));
  }

  /** Drops the samples that called for work above the leaves, which is about to be done. */
  void forgetOverLimit() {
    results.values().removeIf(result -> result.waste.total() >= limit);
  }
}
