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

/**
 * Runs background work only when the test asks for it or waits for it, in an order drawn from a
 * seed.
 *
 * <p>By default each task runs whole, on the test's own thread. A scheduler that is {@link
 * #interleaving} runs each as a {@link Coroutine}, which may be suspended wherever it calls {@link
 * #maybeYield}. Either way exactly one thread runs at any moment and owns all state, so one seed
 * gives one order of events.
 */
public final class SeededScheduler implements Scheduler {
  private static final Duration PATIENCE = Duration.ofHours(1);

  /** Frequent yields suit flushes of one table, and rare ones suit compactions of hundreds. */
  private static final List<Integer> YIELD_ODDS = List.of(2, 4, 12);

  private record Delayed(long due, Runnable task) {}

  private final Random random;
  private final Runnable afterEachTask;

  /** A task yields at one in this many yield points. Zero means that tasks run whole. */
  private final int yieldOdds;

  private final List<Runnable> ready = new ArrayList<>();
  private final List<Coroutine> suspended = new ArrayList<>();
  private final Queue<Delayed> delayed =
      new PriorityQueue<>(Comparator.comparingLong(Delayed::due));
  private Coroutine running;
  private long now;
  private long idleSince;

  public SeededScheduler(long seed, Runnable afterEachTask) {
    this(seed, false, afterEachTask);
  }

  private SeededScheduler(long seed, boolean interleaves, Runnable afterEachTask) {
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.yieldOdds = interleaves ? YIELD_ODDS.get(random.nextInt(YIELD_ODDS.size())) : 0;
    this.afterEachTask = afterEachTask;
  }

  /**
   * Returns a scheduler whose tasks yield inside a {@link YieldingStorage}. It runs {@code
   * afterEachTask} whenever a task ends or yields.
   */
  static SeededScheduler interleaving(long seed, Runnable afterEachTask) {
    return new SeededScheduler(seed, true, afterEachTask);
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

  /**
   * Starts or resumes one task, and runs it until it ends or yields. Returns false if there is none
   * to run.
   */
  public boolean runOne() {
    if (ready.isEmpty() && suspended.isEmpty()) {
      return false;
    }
    now += 1_000_000;
    int choice = random.nextInt(ready.size() + suspended.size());
    if (choice >= ready.size()) {
      resume(suspended.remove(choice - ready.size()));
    } else if (yieldOdds > 0) {
      resume(new Coroutine(ready.remove(choice)));
    } else {
      ready.remove(choice).run();
    }
    afterEachTask.run();
    return true;
  }

  private void resume(Coroutine task) {
    Coroutine waiting = running;
    running = task;
    try {
      task.resume();
    } finally {
      running = waiting;
    }
    if (!task.hasEnded()) {
      suspended.add(task);
    }
  }

  /**
   * Lets other work run, if the seed says so. A task is suspended. The test's own thread, which
   * writes the tables of a bulk load, runs one task instead. The caller must hold no lock.
   */
  void maybeYield() {
    if (yieldOdds == 0 || random.nextInt(yieldOdds) > 0) {
      return;
    }
    if (running == null) {
      runOne();
    } else {
      running.suspend();
    }
  }

  /** Returns whether a task is suspended inside a method of the class with this simple name. */
  boolean isSuspendedIn(String className) {
    return suspended.stream()
        .flatMap(Coroutine::stack)
        .anyMatch(frame -> frame.getClassName().endsWith("." + className));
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

  /**
   * Runs suspended tasks to their end, and drops those that have not begun. The scheduler can then
   * serve the next store.
   */
  @Override
  public void close() {
    do {
      ready.clear();
      delayed.clear();
    } while (runOne());
  }
}
