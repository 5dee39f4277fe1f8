package dev.tegula.internal.background;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;

import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.threads.Rethrown;
import dev.tegula.internal.threads.Scheduler;
import dev.tegula.internal.view.Closed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs background jobs, and lets callers wait for their effects.
 *
 * <p>One lock guards this class and the state of every dispatcher. It is never held during I/O, and
 * writers take it only to switch memtables. After each change the dispatchers are asked to start
 * whatever is due.
 *
 * <p>A failed job changes nothing. Its lane pauses and then tries again, for as long as it takes.
 * Meanwhile writers get the failure, and one of them gets it even if it has already passed.
 */
public final class Background {
  private static final System.Logger LOGGER = System.getLogger("dev.tegula");
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** A kind of job. */
  static final class Lane {
    private final String name;
    private int running;
    private boolean paused;
    private Duration pause = FIRST_PAUSE;
    private @Nullable Throwable failure;

    private Lane(String name) {
      this.name = name;
    }

    int running() {
      return running;
    }

    boolean isPaused() {
      return paused;
    }

    private void recover() {
      failure = null;
      pause = FIRST_PAUSE;
    }
  }

  final Lane flushes = new Lane("flush");
  final Lane compactions = new Lane("compaction");
  final Lane cleanups = new Lane("clean-up");

  private final List<Lane> lanes = List.of(flushes, compactions, cleanups);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final List<Runnable> dispatchers = new ArrayList<>();
  private final Scheduler scheduler;
  private final Counters counters;
  private final String location;
  private @Nullable Throwable unreported;
  private boolean dispatching;
  private volatile boolean troubled;
  private volatile boolean closing;

  public Background(Scheduler scheduler, Counters counters, String location) {
    this.scheduler = scheduler;
    this.counters = counters;
    this.location = location;
  }

  void addDispatcher(Runnable dispatcher) {
    dispatchers.add(dispatcher);
  }

  /** Lets jobs start. Until then, nothing is written. */
  public void begin() {
    change(() -> dispatching = true);
  }

  /** Looks for work that a change elsewhere has made due. */
  public void wake() {
    change(() -> {});
  }

  /** Makes a change under the lock, starts what is then due, and wakes those who wait. */
  void change(Runnable change) {
    lock.lock();
    try {
      change.run();
      if (dispatching) {
        dispatchers.forEach(Runnable::run);
      }
      boolean failing = unreported != null;
      for (Lane lane : lanes) {
        if (!lane.paused && lane.running == 0) {
          lane.recover(); // There is nothing left to try again.
        }
        failing |= lane.failure != null;
      }
      troubled = failing;
    } finally {
      changed.signalAll();
      lock.unlock();
    }
  }

  /** Returns something that is read under the lock. */
  <T> T read(Supplier<T> state) {
    lock.lock();
    try {
      return state.get();
    } finally {
      lock.unlock();
    }
  }

  /** Starts a job, from a dispatcher. However it ends, {@code after} then runs under the lock. */
  void start(Lane lane, Runnable job, Runnable after) {
    lane.running++;
    try {
      scheduler.execute(() -> run(lane, job, after));
    } catch (RuntimeException | Error e) {
      finish(lane, after, e);
    }
  }

  private void run(Lane lane, Runnable job, Runnable after) {
    Throwable failure = null;
    try {
      job.run();
    } catch (CancellationException e) {
      LOGGER.log(DEBUG, "A {0} in {1} was dropped, as the store is closing.", lane.name, location);
    } catch (RuntimeException | Error e) {
      failure = e;
    }
    Throwable outcome = failure;
    change(() -> finish(lane, after, outcome));
  }

  private void finish(Lane lane, Runnable after, @Nullable Throwable failure) {
    lane.running--;
    after.run();
    if (failure != null) {
      fail(lane, failure);
    } else if (!lane.paused) {
      lane.recover();
    }
  }

  /** Records a failure, under the lock, and pauses its lane. */
  void fail(Lane lane, Throwable failure) {
    counters.failures.increment();
    boolean first = lane.failure == null;
    lane.failure = failure;
    if (first) {
      unreported = failure;
    }
    if (!lane.paused) {
      lane.paused = true;
      try {
        scheduler.executeLater(() -> change(() -> lane.paused = false), lane.pause);
      } catch (RuntimeException | Error e) {
        lane.paused = false; // With no thread to be had, the next change is the next try.
      }
      lane.pause = Collections.min(List.of(lane.pause.multipliedBy(2), LONGEST_PAUSE));
    }
    LOGGER.log(
        first ? ERROR : DEBUG,
        "A " + lane.name + " in " + location + " failed, and will be tried again.",
        failure);
  }

  /** Throws if the store is closing, or if background work has failed. */
  public void check() {
    if (closing) {
      throw Closed.store();
    }
    if (troubled) {
      Optional<Throwable> failure = read(this::takeFailure);
      if (failure.isPresent()) {
        throw Rethrown.from(failure.get());
      }
    }
  }

  private Optional<Throwable> takeFailure() {
    Optional<Throwable> lasting =
        lanes.stream().flatMap(lane -> Stream.ofNullable(lane.failure)).findFirst();
    Optional<Throwable> passed = Optional.ofNullable(unreported);
    unreported = null;
    troubled = lasting.isPresent();
    return lasting.or(() -> passed);
  }

  /** Waits for a condition that is tested under the lock, throwing as {@link #check} does. */
  public void await(BooleanSupplier done) {
    awaitQuietly(
        () -> {
          check();
          return done.getAsBoolean();
        });
  }

  void awaitQuietly(BooleanSupplier done) {
    lock.lock();
    try {
      while (!done.getAsBoolean()) {
        scheduler.await(lock, changed);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Waits until no job is running, which means that none is due. */
  public void awaitIdle() {
    await(this::isIdle);
  }

  private boolean isIdle() {
    return lanes.stream().allMatch(lane -> lane.running == 0);
  }

  public boolean isClosing() {
    return closing;
  }

  /** Turns callers away, cancels compactions, and gives a failed flush its last try at once. */
  public void beginClosing() {
    change(
        () -> {
          closing = true;
          flushes.paused = false;
        });
  }

  /** Starts no more jobs, and waits for those that are running. */
  public void stop() {
    change(() -> dispatching = false);
    awaitQuietly(this::isIdle);
    scheduler.close();
  }
}
