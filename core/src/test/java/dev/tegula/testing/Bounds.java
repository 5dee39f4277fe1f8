package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The limits that a strategy must keep under one {@link Load} of {@link StoreSuite}'s convergence
 * test. Depth and stack may reach their limits, and each amplification must stay below its own.
 *
 * @param depth the number of levels, at any time
 * @param stack the number of runs of one level that overlap one key, at any time
 * @param writeAmplification the entries that flushes and compactions write, for each put or delete
 * @param spaceAmplification the entries that the settled tree holds, for each live key
 */
public record Bounds(int depth, int stack, double writeAmplification, double spaceAmplification) {
  /** Loose bounds, which only catch a tree that grows or is rewritten without limit. */
  public static final Bounds DEFAULT = new Bounds(7, 32, 30, 4);

  public Bounds withDepth(int limit) {
    return new Bounds(limit, stack, writeAmplification, spaceAmplification);
  }

  public Bounds withStack(int limit) {
    return new Bounds(depth, limit, writeAmplification, spaceAmplification);
  }

  public Bounds withWriteAmplification(double limit) {
    return new Bounds(depth, stack, limit, spaceAmplification);
  }

  public Bounds withSpaceAmplification(double limit) {
    return new Bounds(depth, stack, writeAmplification, limit);
  }

  /** Fails if an outcome passes a bound, and names the quantity and the load. */
  void check(Load load, TreeSimulator.Outcome outcome) {
    String label = "%s under the %s load, limited by StoreSuite.bounds";
    assertThat(outcome.depth()).as(label, "depth (levels)", load).isLessThanOrEqualTo(depth);
    assertThat(outcome.stack())
        .as(label, "stack (runs of one level that overlap one key)", load)
        .isLessThanOrEqualTo(stack);
    assertThat(outcome.writeAmplification())
        .as(label, "write amplification (entries written for each put or delete)", load)
        .isLessThan(writeAmplification);
    assertThat(outcome.spaceAmplification())
        .as(label, "space amplification (entries kept for each live key)", load)
        .isLessThan(spaceAmplification);
  }
}
