package dev.tegula.internal.keyspace;

import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.util.Alarm;
import dev.tegula.internal.util.Scheduler;
import java.time.Duration;

/**
 * Sorts a scanned keyspace's new keys in the background, so that no scan finds many to sort. A scan
 * can do the same itself, so a sort that fails is forgotten, and no one waits for one.
 *
 * <p>Thread-safe. At most one sort is queued or running.
 */
final class MemtableSorter {
  /** Keys that come fast are then sorted in larger batches, which costs less for each. */
  private static final long DELAY = Duration.ofMillis(8).toNanos();

  private final Scheduler scheduler;
  private final ReadStates readStates;
  private final Alarm alarm;
  private volatile boolean busy;

  MemtableSorter(Scheduler scheduler, ReadStates readStates) {
    this.scheduler = scheduler;
    this.readStates = readStates;
    this.alarm = new Alarm(scheduler, this::start);
  }

  void request() {
    alarm.schedule(DELAY);
  }

  /** Runs on the timer's thread, which must not be held up. */
  private void start() {
    if (!busy) {
      busy = true;
      try {
        scheduler.execute(this::sort);
      } catch (RuntimeException | OutOfMemoryError noThread) {
        busy = false;
      }
    }
  }

  private void sort() {
    try {
      readStates.whilePinned(state -> state.memtables().forEach(Memtable::sort));
    } catch (IllegalStateException closed) {
      // There will be no more scans.
    } finally {
      busy = false;
    }
  }
}
