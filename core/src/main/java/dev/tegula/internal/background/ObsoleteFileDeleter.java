package dev.tegula.internal.background;

import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.util.Cleanup;
import java.util.ArrayList;
import java.util.List;

/** Frees what readers have let go of, so that no reader waits for an unmap or a deletion. */
public final class ObsoleteFileDeleter {
  private final JobScheduler background;
  private final ReadStates readStates;

  /** Taken from the views but not yet freed. Guarded by {@link JobScheduler}'s lock. */
  private final List<Runnable> due = new ArrayList<>();

  private long finished;

  public ObsoleteFileDeleter(JobScheduler background, ReadStates readStates) {
    this.background = background;
    this.readStates = readStates;
    background.addDispatcher(this::dispatch);
  }

  private void dispatch() {
    JobQueue lane = background.cleanups;
    if (lane.hasRoom(1)) {
      due.addAll(readStates.takeGarbage());
      if (!due.isEmpty()) {
        background.start(lane, this::collect, () -> finished++);
      }
    }
  }

  /** Returns once all that could be freed at the call has been. */
  public void await() {
    // A job that is running may have taken its share before the last change.
    long target = background.read(() -> finished + 2);
    background.await(() -> finished >= target || background.cleanups.running == 0);
  }

  /** Frees what was taken. Each action is tried once: the next open deletes any file left over. */
  public void collect() {
    List<Runnable> actions =
        background.read(
            () -> {
              List<Runnable> taken = List.copyOf(due);
              due.clear();
              return taken;
            });
    Cleanup.runAll(actions);
  }
}
