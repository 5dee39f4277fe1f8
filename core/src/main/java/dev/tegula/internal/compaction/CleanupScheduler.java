package dev.tegula.internal.compaction;

import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.JobGroup;
import dev.tegula.internal.schedule.JobLimit;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.spi.Tree;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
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
  private record Inputs(long lastWrite, Tree tree, long settled, boolean filters) {}

  private final JobGroup group;
  private final JobQueue jobs;
  private final TreeVersions versions;
  private final Snapshots snapshots;
  private final SpaceManager space;
  private final CleanupPicker picker;
  private final CompactionScheduler compactions;
  private final ReadStates readStates;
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
      JobGroup group,
      JobLimit limit,
      TreeVersions versions,
      Snapshots snapshots,
      SpaceManager space,
      CleanupPicker picker,
      CompactionScheduler compactions,
      ReadStates readStates,
      Runnable requestFlush) {
    this.group = group;
    this.versions = versions;
    this.snapshots = snapshots;
    this.space = space;
    this.shortagesAtCheck = space.shortages();
    this.picker = picker;
    this.compactions = compactions;
    this.readStates = readStates;
    this.requestFlush = requestFlush;
    this.nextCheck = group.nanoTime();
    this.nextPurge = nextCheck;
    this.nextTick = tickAfter(nextCheck);
    this.jobs = group.newQueue("check for dead data", false, limit, this::dispatch);
  }

  /** Asks for a check without waiting for the next second. */
  public void requestCheck() {
    requested.set(true);
    jobs.wake();
  }

  /** Ticks fall on multiples of the period, so that one scheduler pass serves every keyspace. */
  private static long tickAfter(long now) {
    return (Math.floorDiv(now, PERIOD) + 1) * PERIOD;
  }

  private boolean hasFailedSinceCheck() {
    return group.failures() != failuresAtCheck;
  }

  private boolean hasNewShortage() {
    return !space.shortages().equals(shortagesAtCheck);
  }

  private void dispatch() {
    long now = group.nanoTime();
    if (now - nextTick >= 0) {
      nextTick = tickAfter(now);
      due |= now - nextCheck >= 0;
    }
    jobs.wakeAfter(nextTick - now);
    due |= (requested.getAndSet(false) && !hasFailedSinceCheck()) || hasNewShortage();
    if (purge != null && purge.hasEnded()) {
      purge = null;
      nextPurge = now + DUTY * (now - purgeStart);
    }
    if (jobs.running() > 0 || group.isClosing() || (!due && findings.isEmpty())) {
      return;
    }
    if (!findings.isEmpty() && hasFailedSinceCheck() && !hasNewShortage()) {
      findings = CleanupPicker.Findings.NONE;
      nextCheck = now + PAUSE_AFTER_FAILURE;
      clean = false;
    } else {
      checkIfChanged(now);
    }
    due &= jobs.isWaiting();
  }

  private void checkIfChanged(long now) {
    long lastWrite = readStates.lastWrite();
    Inputs inputs =
        new Inputs(
            lastWrite,
            versions.current().tree(),
            Math.min(lastWrite, snapshots.oldest()),
            readStates.filter() != null);
    boolean followUp =
        checked != null
            && checked.tree != inputs.tree
            && !findings.isEmpty()
            && !group.hasRunningJobs();
    boolean changed =
        !clean
            || !inputs.equals(checked)
            || picker.hasSlowScans()
            || hasNewShortage()
            || findings.validUntil() <= snapshots.clock.millis();
    if ((followUp || (due && changed)) && jobs.hasRoom(1)) {
      startCheck(inputs, now);
    }
  }

  private void startCheck(Inputs inputs, long start) {
    boolean quiet = checked != null && checked.lastWrite == inputs.lastWrite;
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
    failuresAtCheck = group.failures();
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
    long end = group.nanoTime();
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
              false,
              () -> group.failures() != failures);
      picker.purges.add(purge, found.purge().get(), snapshots.oldest());
      compactions.start(purge);
    }
  }
}
