package dev.tegula.internal.upkeep;

import static java.lang.System.Logger.Level.DEBUG;

import dev.tegula.internal.background.CompactionScheduler;
import dev.tegula.internal.background.JobScheduler;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.TombstoneScanTracker;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.Scheduler;
import dev.tegula.spi.Tree;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Has deleted and expired data removed with no call from the user, by a look at the store each
 * second if anything has changed. {@link JobScheduler}'s lock guards all state.
 */
public final class CleanupScheduler {
  private static final Duration PERIOD = Duration.ofSeconds(1);

  /** Looks, and purges, are each followed by a pause of this many times their length. */
  private static final int DUTY = 5;

  /** A scrub that has failed may well fail again, and each failure turns a writer away. */
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

  /** All but time that a look's outcome depends on. Any commit replaces the tree. */
  private record Moment(long visible, Tree tree, long snapshotsReleased) {}

  private final Workshop shop;
  private final JobScheduler background;
  private final Scheduler scheduler;
  private final CompactionScheduler compactor;
  private final TombstoneScanTracker tombstoneScans;
  private final CleanupPicker inspector;
  private final Runnable flushSoon;
  private final LeakDetector leaks;

  private CleanupPicker.Findings findings = CleanupPicker.Findings.NONE;
  private @Nullable Moment seen;
  private volatile boolean armed;
  private boolean settled;
  private boolean wanted;
  private long nextLook;
  private long nextPurge;
  private long failures;
  private @Nullable BooleanSupplier purgeEnded;
  private long purgeStart;

  /** Takes a way to ask, without waiting, for the active memtable to be flushed. */
  public CleanupScheduler(
      Jobs jobs,
      Config config,
      TombstoneScanTracker tombstoneScans,
      LeakDetector leaks,
      Runnable flushSoon) {
    this.shop = jobs.shop();
    this.background = shop.background();
    this.scheduler = background.scheduler();
    this.compactor = jobs.compactor();
    this.tombstoneScans = tombstoneScans;
    this.inspector = new CleanupPicker(shop, tombstoneScans, config);
    this.leaks = leaks;
    this.flushSoon = flushSoon;
    nextLook = scheduler.nanoTime();
    nextPurge = nextLook;
    background.addDispatcher(this::dispatch);
  }

  /** Starts the clock, which runs until the store closes. */
  public void begin() {
    background.change(this::arm);
  }

  private void arm() {
    if (!armed && !background.isClosing()) {
      try {
        scheduler.executeLater(this::tick, PERIOD);
        armed = true;
      } catch (RuntimeException | OutOfMemoryError e) {
        Diagnostics.log(DEBUG, "With no thread for a timer, upkeep waits for other work.", e);
      }
    }
  }

  private void tick() {
    armed = false;
    leaks.collect();
    background.change(
        () -> {
          wanted |= scheduler.nanoTime() - nextLook >= 0;
          arm();
        });
  }

  /** Takes a look without waiting for the clock. */
  public void lookNow() {
    background.change(() -> wanted |= shop.counters().failures.sum() == failures);
  }

  private Moment now() {
    return new Moment(
        shop.snapshots().visible(),
        shop.readStates().version().levels().tree(),
        shop.snapshots().released());
  }

  private void dispatch() {
    arm();
    long time = scheduler.nanoTime();
    if (purgeEnded != null && purgeEnded.getAsBoolean()) {
      purgeEnded = null;
      nextPurge = time + DUTY * (time - purgeStart);
    }
    if (!background.hasRoomForUpkeep() || (!wanted && findings.isEmpty())) {
      return;
    }
    if (!findings.isEmpty() && shop.counters().failures.sum() != failures) {
      findings = CleanupPicker.Findings.NONE;
      nextLook = time + AFTER_FAILURE.toNanos();
      wanted = false;
      settled = false;
      return;
    }
    Moment moment = now();
    boolean followUp =
        seen != null && seen.tree != moment.tree && !findings.isEmpty() && background.isIdle();
    boolean news =
        !settled
            || !moment.equals(seen)
            || tombstoneScans.worst().isPresent()
            || findings.validUntil() <= shop.snapshots().clock.millis();
    if (followUp || (wanted && news)) {
      look(moment, time);
    }
    wanted = false;
  }

  private void look(Moment moment, long start) {
    boolean quiet = seen != null && seen.visible == moment.visible;
    boolean mayPurge = purgeEnded == null && start - nextPurge >= 0;
    seen = moment;
    settled = false;
    findings = CleanupPicker.Findings.NONE;
    failures = shop.counters().failures.sum();
    background.startUpkeep(
        () -> {
          CleanupPicker.Findings found =
              shop.readStates().pinning(readState -> inspector.inspect(readState, quiet, mayPurge));
          if (found.flush()) {
            flushSoon.run();
          }
          background.change(() -> act(found, start, quiet && mayPurge));
        });
  }

  private void act(CleanupPicker.Findings found, long start, boolean thorough) {
    long end = scheduler.nanoTime();
    long before = failures;
    findings = found;
    settled = thorough && found.isEmpty();
    nextLook = end + DUTY * (end - start);
    compactor.scrub(found.scrubs(), found.urgent());
    if (found.purge().isPresent()) {
      purgeStart = end;
      purgeEnded =
          compactor.startPurge(
              shop.readStates().version().flushed(),
              found.purge().get(),
              () -> shop.counters().failures.sum() != before);
    }
  }
}
