package dev.tegula.internal.background;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;

import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ClosedErrors;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.util.Rethrown;
import dev.tegula.internal.util.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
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
 * whatever is due. Those who wait ask again now and then, so that progress does not hang on a
 * thread that could not be started.
 *
 * <p>A failed job changes nothing. Its lane pauses and then tries again, for as long as it takes.
 * Meanwhile writers get the failure, and one of them gets it even if it has already passed.
 */
public final class JobScheduler {
  final JobQueue flushes = new JobQueue("flush", false);
  final JobQueue compactions = new JobQueue("compaction", true);
  final JobQueue reclaims = new JobQueue("collection of values", true);
  final JobQueue cleanups = new JobQueue("clean-up", false);
  private final JobQueue upkeep = new JobQueue("look for upkeep", false);

  private final List<JobQueue> lanes = List.of(flushes, compactions, reclaims, cleanups, upkeep);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final List<Runnable> dispatchers = new ArrayList<>();
  private final List<Job> jobs = new ArrayList<>();
  private final Runnable wake = this::wake;
  private final Scheduler scheduler;
  private final FatalError fatalError;
  private final Counters counters;
  private final String location;
  private final boolean readOnly;
  private @Nullable Throwable unreported;
  private boolean dispatching;
  private int guests;
  private volatile boolean troubled;
  private volatile boolean closing;

  public JobScheduler(
      Scheduler scheduler,
      FatalError fatalError,
      Counters counters,
      String location,
      boolean readOnly) {
    this.readOnly = readOnly;
    this.scheduler = scheduler;
    this.fatalError = fatalError;
    this.counters = counters;
    this.location = location;
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  /** Adds something to run under the lock after each change, before the store is shared. */
  public void addDispatcher(Runnable dispatcher) {
    dispatchers.add(dispatcher);
  }

  /** Lets jobs start. Until then, nothing is written. */
  public void begin() {
    change(() -> dispatching = !readOnly);
  }

  /** Looks for work that has become due. */
  public void wake() {
    change(() -> {});
  }

  /** Returns something that is read under the lock. */
  <T> T read(Supplier<T> state) {
    int held = lock.getHoldCount();
    try {
      lock.lock();
      return state.get();
    } finally {
      if (lock.getHoldCount() > held) {
        lock.unlock();
      }
    }
  }

  /** Makes a change under the lock, starts what is then due, and wakes those who wait. */
  public void change(Runnable change) {
    read(
        () -> {
          changed.signalAll();
          change.run();
          dispatch();
          return true;
        });
  }

  private void dispatch() {
    jobs.stream().filter(Job::hasEnded).toList().forEach(this::finish);
    lanes.forEach(lane -> lane.resumeIfDue(scheduler.nanoTime()));
    if (dispatching && !fatalError.isSet()) {
      dispatchers.forEach(Runnable::run);
    }
    // A lane that was free to try again and did not has nothing left to fail at.
    lanes.stream().filter(lane -> lane.running == 0).forEach(JobQueue::succeed);
    troubled = unreported != null || lastingFailure().isPresent();
  }

  /** Starts a job, from a dispatcher. However it ends, {@code after} then runs under the lock. */
  void start(JobQueue lane, Runnable work, Runnable after) {
    Job job = new Job(lane, work, after, wake);
    jobs.add(job);
    lane.running++;
    try {
      if (lane.isLong && !closing) {
        scheduler.executeLong(job);
      } else {
        scheduler.execute(job);
      }
    } catch (RuntimeException | Error e) {
      job.abort(e);
      finish(job);
    }
  }

  public boolean hasRoomForUpkeep() {
    return upkeep.hasRoom(1) && !closing;
  }

  /** Starts the one look for upkeep that there is room for, from a dispatcher. */
  public void startUpkeep(Runnable work) {
    start(upkeep, work, () -> {});
  }

  /** Runs work on its caller's thread that, like a job, must end before the store can close. */
  public void host(Runnable work) {
    read(
        () -> {
          checkAlive();
          return guests++;
        });
    try {
      work.run();
    } finally {
      change(() -> guests--);
    }
  }

  /** Returns whether memtables that are sealed can be expected to go. Takes no lock. */
  public boolean isHealthy() {
    return !readOnly && !troubled && !fatalError.isSet();
  }

  private void finish(Job job) {
    job.after.run();
    jobs.remove(job);
    job.lane.running--;
    Throwable failure = job.failure();
    if (failure == null || (closing && failure instanceof CancellationException)) {
      job.lane.succeed();
    } else {
      fail(job.lane, failure);
    }
  }

  /** Records a failure, under the lock, and pauses its lane. */
  void fail(JobQueue lane, Throwable failure) {
    boolean first = lane.failure() == null;
    long pause = lane.fail(failure, scheduler.nanoTime());
    unreported = first ? failure : unreported;
    troubled = true;
    counters.failures.increment();
    try {
      scheduler.executeLater(wake, Duration.ofNanos(pause));
    } catch (RuntimeException | Error e) {
      Diagnostics.log(DEBUG, "With no thread for a timer, the next caller starts the next try.", e);
    }
    Diagnostics.log(
        first ? ERROR : DEBUG,
        "A " + lane.name + " in " + location + " failed, and will be tried again.",
        failure);
  }

  /** Throws if the store is closing, or can no longer write. */
  public void checkAlive() {
    if (closing) {
      throw ClosedErrors.store();
    }
    if (readOnly) {
      throw new IllegalStateException(
          "The store is open only for reading. Unset read.only to change it.");
    }
    fatalError.check();
  }

  /** Throws as {@link #checkAlive} does, and also if background work has failed. */
  public void check() {
    checkAlive();
    if (troubled) {
      Optional<Throwable> failure = read(this::takeFailure);
      if (failure.isPresent()) {
        throw Rethrown.from(failure.get());
      }
    }
  }

  private Optional<Throwable> takeFailure() {
    dispatch();
    Optional<Throwable> passed = Optional.ofNullable(unreported);
    unreported = null;
    troubled = lastingFailure().isPresent();
    return lastingFailure().or(() -> passed);
  }

  private Optional<Throwable> lastingFailure() {
    return lanes.stream().flatMap(lane -> Stream.ofNullable(lane.failure())).findFirst();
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
    read(
        () -> {
          while (!done.getAsBoolean()) {
            scheduler.await(lock, changed);
            dispatch();
          }
          return true;
        });
  }

  /** Waits until no job is running, which means that none is due. */
  public void awaitIdle() {
    if (!readOnly) {
      await(this::isIdle);
    }
  }

  public String location() {
    return location;
  }

  /** For a condition that is tested under the lock. */
  public boolean isIdle() {
    return lanes.stream().allMatch(lane -> lane.running == 0);
  }

  public boolean isClosing() {
    return closing;
  }

  /** Turns callers away, cancels compactions, and gives a failed flush its last try at once. */
  public void beginClosing() {
    closing = true;
    change(flushes::resume);
    scheduler.hurry();
  }

  /** Starts no more jobs, and waits for those that are running. */
  public void stop() {
    change(() -> dispatching = false);
    awaitQuietly(() -> isIdle() && guests == 0);
    scheduler.close();
  }
}
