package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.util.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** Runs all background work on the test's own thread, in an order drawn from a seed. */
public final class SeededScheduler implements Scheduler {
  private static final Duration PATIENCE = Duration.ofHours(1);

  private record Delayed(long due, Runnable task) {}

  private final Random random;
  private final Runnable afterEachTask;
  private final List<Runnable> ready = new ArrayList<>();
  private final Queue<Delayed> delayed =
      new PriorityQueue<>(Comparator.comparingLong(Delayed::due));
  private long now;
  private long idleSince;

  public SeededScheduler(long seed, Runnable afterEachTask) {
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.afterEachTask = afterEachTask;
  }

  @Override
  public void execute(Runnable task) {
    ready.add(task);
    idleSince = now;
  }

  @Override
  public void executeLater(Runnable task, Duration delay) {
    delayed.add(new Delayed(now + delay.toNanos(), task));
  }

  /** Runs one task that is ready, and returns false if there is none. */
  public boolean runOne() {
    if (ready.isEmpty()) {
      return false;
    }
    now += 1_000_000;
    ready.remove(random.nextInt(ready.size())).run();
    afterEachTask.run();
    return true;
  }

  /** Lets time pass, and readies the tasks that were waiting for it. */
  public void advance(Duration time) {
    now += time.toNanos();
    while (!delayed.isEmpty() && delayed.peek().due <= now) {
      ready.add(delayed.remove().task);
    }
  }

  /** Lets time pass, running each task as soon as it can. */
  public void runFor(Duration time) {
    for (long end = now + time.toNanos(); runOne() || now < end; ) {
      advance(Duration.ofMillis(10));
    }
  }

  @Override
  public void await(Lock lock, Condition changed) {
    lock.unlock();
    try {
      if (!runOne()) {
        assertThat(delayed).as("tasks that could end the wait").isNotEmpty();
        assertThat(now - idleSince)
            .as("nanoseconds with nothing but timers to run")
            .isLessThan(PATIENCE.toNanos());
        advance(Duration.ofNanos(delayed.peek().due - now));
      }
    } finally {
      lock.lock();
    }
  }

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public void close() {
    ready.clear();
    delayed.clear();
  }
}
