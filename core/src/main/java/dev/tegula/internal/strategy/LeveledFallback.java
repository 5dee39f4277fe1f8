package dev.tegula.internal.strategy;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.List;
import java.util.Optional;

/**
 * Runs {@link Adaptive}, except on zones whose blocks are nearly as large as its pieces. There each
 * append would be mostly padding, so leveled compaction writes less. It also never needs more space
 * after a step than before, which a full device depends on.
 */
final class LeveledFallback implements CompactionStrategy, ReadWatcher {
  private final Adaptive adaptive;
  private final Leveled leveled;
  private final Tiering tiering;

  LeveledFallback(Settings settings) {
    adaptive = new Adaptive(settings);
    leveled = new Leveled(settings);
    tiering = new Tiering(settings);
  }

  private CompactionStrategy of(Tree tree) {
    return tiering.suitsBlocks(tree) ? adaptive : leveled;
  }

  @Override
  public List<Plan.Output> flushOutputs(Tree tree, Span span, long bytes) {
    return of(tree).flushOutputs(tree, span, bytes);
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    return of(tree).next(tree);
  }

  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    return of(tree).purge(tree, horizon);
  }

  @Override
  public boolean stalls(Tree tree) {
    return of(tree).stalls(tree);
  }

  @Override
  public double debt(Tree tree) {
    return of(tree).debt(tree);
  }

  @Override
  public long largestPlan(Tree tree) {
    return of(tree).largestPlan(tree);
  }

  @Override
  public void searched(Tree tree, Read read) {
    adaptive.searched(tree, read);
  }

  @Override
  public void passedThrough(Run run, int gets) {
    adaptive.passedThrough(run, gets);
  }
}
