package dev.tegula.internal.compaction;

import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.spi.Tree;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Removes deleted and expired data that compaction has no other reason to reach. Each second, if
 * anything has changed, a job asks the {@link CleanupPicker} what is worth rewriting.
 *
 * <p>The scheduler's pass owns all state but {@code requested}.
 */
public final class CleanupScheduler {
  private static final long PERIOD = Duration.ofSeconds(1).toNanos();

  /** Each check and each purge is followed by a pause of this many times its length. */
  private static final int DUTY = 5;

  /** A rewrite that has failed is likely to fail again, and each failure makes a write throw. */
  private static final long PAUSE_AFTER_FAILURE = Duration.ofSeconds(30).toNanos();

  /** The inputs of a check, apart from the clock. If they are unchanged, the check is skipped. */
  private record Inputs(long visible, Tree tree, long snapshotsReleased) {}

  private final JobScheduler scheduler;
  private final JobQueue jobs;
  private final VersionSet versions;
  private final Snapshots snapshots;
  private final SpaceManager space;
  private final CleanupPicker picker;
  private final CompactionScheduler compactions;
  private final LongSupplier failureCount;
  private final Runnable requestFlush;
  private final AtomicBoolean requested = new AtomicBoolean();
  private CleanupPicker.Findings findings = CleanupPicker.Findings.NONE;
  private @Nullable Inputs checked;
  private long failuresAtCheck;
  private SpaceManager.Shortages shortagesAtCheck;

  /** Raised by a shortage of space, until a check finds nothing more to rewrite. */
  private GarbageEstimates.Effort effort = GarbageEstimates.Effort.USUAL;

  /** Whether the last check was free to propose anything, and found nothing. */
  private boolean clean;

  private boolean due;
  private long nextTick;
  private long nextCheck;
  private long nextPurge;
  private @Nullable Purge purge;
  private long purgeStart;

  public CleanupScheduler(
      JobScheduler scheduler,
      VersionSet versions,
      Snapshots snapshots,
      SpaceManager space,
      CleanupPicker picker,
      CompactionScheduler compactions,
      LongSupplier failureCount,
      Runnable requestFlush) {
    this.scheduler = scheduler;
    this.versions = versions;
    this.snapshots = snapshots;
    this.space = space;
    this.shortagesAtCheck = space.shortages();
    this.picker = picker;
    this.compactions = compactions;
    this.failureCount = failureCount;
    this.requestFlush = requestFlush;
    this.nextCheck = scheduler.nanoTime();
    this.nextPurge = nextCheck;
    this.nextTick = nextCheck + PERIOD;
    this.jobs = scheduler.newQueue("check for dead data", false, this::dispatch);
  }

  /** Asks for a check without waiting for the next second. */
  public void requestCheck() {
    requested.set(true);
    jobs.wake();
  }

  private boolean hasFailedSinceCheck() {
    return failureCount.getAsLong() != failuresAtCheck;
  }

  private boolean hasNewShortage() {
    return !space.shortages().equals(shortagesAtCheck);
  }

  private void dispatch() {
    long now = scheduler.nanoTime();
    if (now - nextTick >= 0) {
      nextTick = now + PERIOD;
      due |= now - nextCheck >= 0;
    }
    jobs.wakeAfter(nextTick - now);
    due |= (requested.getAndSet(false) && !hasFailedSinceCheck()) || hasNewShortage();
    if (purge != null && purge.hasEnded()) {
      purge = null;
      nextPurge = now + DUTY * (now - purgeStart);
    }
    if (!jobs.hasRoom(1) || scheduler.isClosing() || (!due && findings.isEmpty())) {
      return;
    }
    if (!findings.isEmpty() && hasFailedSinceCheck() && !hasNewShortage()) {
      findings = CleanupPicker.Findings.NONE;
      nextCheck = now + PAUSE_AFTER_FAILURE;
      clean = false;
    } else {
      checkIfChanged(now);
    }
    due = false;
  }

  private void checkIfChanged(long now) {
    Inputs inputs =
        new Inputs(snapshots.visible(), versions.current().tree(), snapshots.released());
    boolean followUp =
        checked != null
            && checked.tree != inputs.tree
            && !findings.isEmpty()
            && !scheduler.hasRunningJobs();
    boolean changed =
        !clean
            || !inputs.equals(checked)
            || picker.hasSlowScans()
            || hasNewShortage()
            || findings.validUntil() <= snapshots.clock.millis();
    if (followUp || (due && changed)) {
      startCheck(inputs, now);
    }
  }

  private void startCheck(Inputs inputs, long start) {
    boolean quiet = checked != null && checked.visible == inputs.visible;
    boolean mayPurge = purge == null && start - nextPurge >= 0;
    SpaceManager.Shortages shortages = space.shortages();
    if (shortages.ofDeletes() != shortagesAtCheck.ofDeletes()) {
      effort = GarbageEstimates.Effort.FULL;
    } else if (!shortages.equals(shortagesAtCheck) && effort == GarbageEstimates.Effort.USUAL) {
      effort = GarbageEstimates.Effort.SHORT_OF_SPACE;
    }
    shortagesAtCheck = shortages;
    CleanupPicker.Conditions conditions = new CleanupPicker.Conditions(quiet, mayPurge, effort);
    checked = inputs;
    clean = false;
    findings = CleanupPicker.Findings.NONE;
    failuresAtCheck = failureCount.getAsLong();
    AtomicReference<CleanupPicker.@Nullable Findings> outcome = new AtomicReference<>();
    jobs.start(
        () -> {
          CleanupPicker.Findings found = picker.pick(conditions);
          if (found.flush()) {
            requestFlush.run();
          }
          outcome.set(found);
        },
        () ->
            Optional.ofNullable(outcome.get())
                .ifPresent(found -> act(found, start, quiet && mayPurge)));
  }

  private void act(CleanupPicker.Findings found, long start, boolean thorough) {
    long end = scheduler.nanoTime();
    long failures = failuresAtCheck;
    findings = found;
    effort = found.marked().isEmpty() ? GarbageEstimates.Effort.USUAL : effort;
    clean = thorough && found.isEmpty();
    nextCheck = end + DUTY * (end - start);
    compactions.mark(found.marked(), found.urgent());
    if (found.purge().isPresent()) {
      purgeStart = end;
      purge =
          new Purge(
              versions.current().flushed(),
              found.purge().get(),
              () -> failureCount.getAsLong() != failures);
      picker.purges.add(purge, found.purge().get(), snapshots.oldest());
      compactions.start(purge);
    }
  }
}
