package dev.tegula.internal.keyspace;

import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.schedule.JobGroup;
import dev.tegula.internal.schedule.JobQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sorts a scanned keyspace's new keys in the background, so that no scan finds many to sort. Any
 * thread may make a request.
 */
final class MemtableSorter {
  private final ReadStates readStates;
  private final JobQueue jobs;
  private final AtomicBoolean requested = new AtomicBoolean();

  MemtableSorter(JobGroup group, ReadStates readStates) {
    this.readStates = readStates;
    this.jobs = group.newQueue("sort of a memtable", false, null, this::dispatch);
  }

  void request() {
    requested.set(true);
    jobs.wake();
  }

  private void dispatch() {
    if (jobs.hasRoom(1) && requested.getAndSet(false)) {
      jobs.start(
          () -> readStates.whilePinned(state -> state.memtables().forEach(Memtable::sort)),
          () -> {});
    }
  }
}
