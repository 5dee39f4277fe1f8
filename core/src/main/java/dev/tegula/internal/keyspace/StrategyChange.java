package dev.tegula.internal.keyspace;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.StoreFullException;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.version.TreeState;
import dev.tegula.spi.Node;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.util.stream.IntStream;

/** The rules for giving a keyspace that has tables another strategy. */
public final class StrategyChange {
  private StrategyChange() {}

  /**
   * Throws unless a keyspace, which messages call {@code subject}, can go from a strategy to new
   * options.
   */
  public static void check(
      String subject, TreeState state, String before, Config after, Storage storage) {
    String strategy = after.get(OptionKeys.STRATEGY);
    checkArgument(
        state.hashed() == after.hashesKeys(),
        "%s is in %s order, and cannot take the strategy %s in place. Convert it into a new store with that strategy.",
        subject,
        state.hashed() ? "hash" : "key",
        strategy);
    if (!before.equals(strategy)
        && storage
            .zones()
            .filter(zones -> 2 * largestNode(state.tree()) > zones.available())
            .isPresent()) {
      throw new StoreFullException(
          "There is too little room to change the strategy. Call compact() under %s first, or delete keys."
              .formatted(before));
    }
  }

  /** A new strategy may have to merge a whole stack of overlapping runs at once. */
  private static long largestNode(Tree tree) {
    return IntStream.range(0, tree.depth())
        .mapToObj(tree::level)
        .flatMap(level -> level.nodes().stream())
        .mapToLong(Node::bytes)
        .reduce(0, Math::max);
  }
}
