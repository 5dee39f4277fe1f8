package dev.tegula.internal.compaction;

import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.JobGroup;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.Quarantine;
import dev.tegula.internal.version.TreeState;
import dev.tegula.internal.version.TreeVersions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Shrinks each {@link Quarantine} by the range tombstones that every reader sees, and so deletes a
 * damaged table once all that it lost has been deleted.
 */
public final class QuarantineCleaner {
  private static final long SNAPSHOT_POLL = Duration.ofSeconds(1).toNanos();

  private final JobGroup group;
  private final JobQueue jobs;
  private final TreeVersions versions;
  private final Snapshots snapshots;

  public QuarantineCleaner(JobGroup group, TreeVersions versions, Snapshots snapshots) {
    this.group = group;
    this.versions = versions;
    this.snapshots = snapshots;
    this.jobs = group.newQueue("release of a damaged table", false, null, this::dispatch);
  }

  /**
   * Returns once no quarantine can shrink any further. Returns false if the job group is closed
   * first.
   */
  public boolean await() {
    jobs.wake();
    return group.await(() -> shrunk(snapshots::oldest).isEmpty());
  }

  /** Returns the quarantines that shrink for readers from some sequence number on. */
  private List<Quarantine> shrunk(LongSupplier oldestReader) {
    TreeState state = versions.current().state();
    List<Quarantine> shrunk = new ArrayList<>();
    for (Quarantine before : state.quarantined()) {
      Quarantine after = before.without(state.ranges(), oldestReader.getAsLong(), state.hashed());
      if (!after.equals(before)) {
        shrunk.add(after);
      }
    }
    return shrunk;
  }

  private void dispatch() {
    if (jobs.hasRoom(1) && !group.isClosing()) {
      List<Quarantine> shrunk = shrunk(snapshots::oldest);
      if (!shrunk.isEmpty()) {
        jobs.start(() -> commit(shrunk), () -> {});
      } else if (!shrunk(() -> Long.MAX_VALUE).isEmpty()) {
        jobs.wakeAfter(SNAPSHOT_POLL);
      }
    }
  }

  private void commit(List<Quarantine> shrunk) {
    try (PendingEdit edit = versions.begin()) {
      edit.quarantined.addAll(shrunk);
      if (shrunk.stream()
          .anyMatch(each -> each.lost().isEmpty() && RunNotes.hasBlobs(each.run()))) {
        edit.garbage.recountBlobs();
      }
      versions.commit(edit);
    }
  }
}
