package dev.tegula.internal.compaction;

import com.google.common.base.Throwables;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.schedule.JobGroup;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.util.Rethrown;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Spreads the parts of large merges over a tree's compaction threads.
 *
 * <p>A merge's own thread offers its parts, and then runs each that no other thread has begun. It
 * waits only for parts that are running, so it cannot deadlock, however few threads there are.
 * Thread-safe.
 */
public final class Subcompactions {
  /** A part should write at least this many tables, since its last may be short. */
  private static final int LEAST_TABLES = 4;

  private final JobScheduler scheduler;
  private final JobGroup group;
  private final int threads;
  private final long tableSize;
  private final Queue<FutureTask<?>> offered = new ConcurrentLinkedQueue<>();

  /**
   * Nothing is split on zones, where each writer would need an open zone of its own, or if flushes
   * share the merge's thread.
   */
  public Subcompactions(JobScheduler scheduler, JobGroup group, Settings settings, boolean zoned) {
    this.scheduler = scheduler;
    this.group = group;
    this.threads =
        zoned || settings.get(OptionKeys.FLUSH_THREADS) == 0
            ? 1
            : settings.get(Shape.COMPACTION_THREADS);
    this.tableSize = settings.get(Shape.TABLE_SIZE);
  }

  /**
   * Returns the keys that divide a merge into parts of about equal size, or none if it should be
   * whole.
   */
  List<byte[]> boundaries(Plan.Merge merge, List<Table> inputs) {
    long bytes = inputs.stream().mapToLong(table -> table.run().bytes()).sum();
    long runBytes =
        merge.outputs().stream().mapToLong(Plan.Output::runBytes).reduce(tableSize, Math::max);
    int parts = (int) Math.min(threads, bytes / runBytes / LEAST_TABLES);
    if (parts < 2
        || !merge.outputs().stream()
            .allMatch(output -> output.home() instanceof Plan.Home.Shared)) {
      return List.of();
    }
    NavigableMap<Key, Double> weights = sample(inputs, bytes / (16.0 * parts));
    List<byte[]> boundaries = new ArrayList<>();
    double passed = 0;
    for (Map.Entry<Key, Double> sample : weights.entrySet()) {
      if (passed * parts >= (boundaries.size() + 1.0) * bytes) {
        boundaries.add(sample.getKey().toByteArray());
      }
      passed += sample.getValue();
    }
    return boundaries;
  }

  /**
   * Samples one block in every {@code stride} bytes of the tables. Returns the keys found, each
   * weighted by the bytes that it represents.
   */
  private static NavigableMap<Key, Double> sample(List<Table> tables, double stride) {
    NavigableMap<Key, Double> weights = new TreeMap<>();
    for (Table table : tables) {
      List<Key> keys = new ArrayList<>();
      table.sample(
          (int) (table.run().bytes() / stride) + 1, entry -> keys.add(Key.of(entry.copyKey())));
      keys.forEach(
          key -> weights.merge(key, (double) table.run().bytes() / keys.size(), Double::sum));
    }
    return weights;
  }

  /** Runs the parts and waits for all of them. It then rethrows the first failure, if any. */
  void runAll(List<Runnable> parts) {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    AtomicInteger left = new AtomicInteger(parts.size());
    List<FutureTask<?>> tasks = new ArrayList<>();
    parts.forEach(
        part -> tasks.add(new FutureTask<>(() -> runUnlessFailed(part, failure, left), null)));
    try {
      offered.addAll(tasks.subList(1, tasks.size()));
      group.wake();
    } finally {
      for (int i = 0; i < tasks.size(); i++) {
        tasks.get(i).run(); // This does nothing to a task that has begun.
      }
      await(left);
      offered.removeAll(tasks);
    }
    Throwable thrown = failure.get();
    if (thrown != null) {
      Throwables.throwIfUnchecked(thrown);
      throw Rethrown.from(thrown);
    }
  }

  /**
   * Waits for the running parts. Not even an OutOfMemoryError may end the wait, or the inputs could
   * be deleted while a part reads them.
   */
  private void await(AtomicInteger left) {
    while (left.get() > 0) {
      try {
        scheduler.await(() -> left.get() == 0, () -> {});
      } catch (OutOfMemoryError e) {
        Thread.onSpinWait();
      }
    }
  }

  private static void runUnlessFailed(
      Runnable part, AtomicReference<@Nullable Throwable> failure, AtomicInteger left) {
    try {
      if (failure.get() == null) {
        part.run();
      }
    } catch (Throwable e) { // Code in other languages may throw a checked exception.
      failure.compareAndSet(null, e);
    } finally {
      left.decrementAndGet();
    }
  }

  /** Returns a part for a thread that has nothing else to do. */
  Optional<Runnable> poll() {
    return Optional.ofNullable(offered.poll());
  }
}
