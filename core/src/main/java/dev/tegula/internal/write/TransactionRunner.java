package dev.tegula.internal.write;

import dev.tegula.Durability;
import dev.tegula.Stats;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.Snapshots;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a function in transactions until one commits. */
public record TransactionRunner(CommitPipeline pipeline, Snapshots snapshots, Counters counters) {
  /** How often it may lose a conflict before other writers are made to wait. */
  private static final int OPTIMISTIC_TRIES = 4;

  /**
   * A turn has room for several attempts, since writers that were under way may still spoil the
   * first.
   */
  private static final int TRIES_PER_TURN = 4;

  private static final long SHORTEST_TURN = Duration.ofMillis(10).toNanos();

  private record Committed<T extends @Nullable Object>(T result) {}

  public OptimisticTransaction begin() {
    return new OptimisticTransaction(pipeline, snapshots);
  }

  public <T extends @Nullable Object> T run(
      Function<OptimisticTransaction, T> function, Durability durability) {
    pipeline.refuseReentry();
    Optional<Committed<T>> outcome = attempt(OPTIMISTIC_TRIES, function, durability);
    long turn = SHORTEST_TURN;
    while (outcome.isEmpty()) {
      long start = pipeline.priority.now();
      outcome = pipeline.priority.during(turn, () -> attempt(TRIES_PER_TURN, function, durability));
      // The next turn is longer than these attempts took, so even a slow function gets one that
      // suffices.
      turn = Math.min(2 * Math.max(turn, pipeline.priority.now() - start), Long.MAX_VALUE / 4);
    }
    return outcome.get().result;
  }

  private <T extends @Nullable Object> Optional<Committed<T>> attempt(
      int tries, Function<OptimisticTransaction, T> function, Durability durability) {
    for (int i = 0; i < tries; i++) {
      OptimisticTransaction transaction = begin();
      try {
        T result = pipeline.inFunction(() -> function.apply(transaction));
        if (commit(transaction, durability)) {
          return Optional.of(new Committed<>(result));
        }
      } finally {
        transaction.close();
      }
    }
    return Optional.empty();
  }

  /** Returns whether the transaction committed, and counts that. */
  public boolean commit(OptimisticTransaction transaction, Durability durability) {
    long start = counters.start();
    boolean committed = transaction.tryCommit(durability);
    if (committed) {
      counters.finish(Stats.Operation.WRITE, start);
    } else {
      counters.conflicts.increment();
    }
    return committed;
  }
}
