package dev.tegula.internal.strategy;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Key;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Tree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The level furthest over its limit gives up one node, taken in turn across the key space. */
final class Leveled implements CompactionStrategy {
  private final Leveling leveling;

  /** For each level, the last key of the node that it gave up last. */
  private final Map<Integer, Key> turns = new HashMap<>();

  Leveled(Settings settings) {
    leveling = new Leveling(settings);
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    return leveling
        .mergeLightLevel0(tree)
        .or(
            () ->
                leveling.overfull(tree).stream()
                    .flatMap(level -> takeTurn(tree, level).stream())
                    .findFirst())
        .or(() -> leveling.flatten(tree))
        .or(() -> leveling.join(tree));
  }

  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    return leveling.purge(tree, horizon);
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree);
  }

  @Override
  public double debt(Tree tree) {
    return leveling.debt(tree);
  }

  private Optional<Plan> takeTurn(Tree tree, int level) {
    List<Node> nodes = tree.level(level).nodes();
    Key turn = turns.get(level);
    int passed = turn == null ? 0 : nodes.size() - tree.level(level).from(turn.successor()).size();
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get((passed + i) % nodes.size());
      Optional<Plan> plan = leveling.pushDown(tree, level, node);
      if (plan.isPresent()) {
        turns.put(level, node.span().last());
        return plan;
      }
    }
    return Optional.empty();
  }
}
