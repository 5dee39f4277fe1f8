package dev.tegula.internal.background;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.util.Scheduler;
import dev.tegula.spi.Tree;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the dead share of value files under a target, by surveys and relocations, one at a time.
 *
 * <p>A survey is due when enough has been flushed to put the target at risk, and otherwise every
 * few seconds if anything has changed, so an idle store gives space back too. Upkeep's clock is
 * what makes it look. {@link JobScheduler}'s lock guards all state, which a job hands back through
 * its {@code after} step.
 */
public final class BlobCollector {
  private static final long PERIOD = Duration.ofSeconds(5).toNanos();

  /** Periodic surveys take at most this fraction of the time. */
  private static final int DUTY = 20;

  /** By how much the dead share may pass its target unnoticed. */
  private static final double SLACK = 0.1;

  /** All that a survey's outcome depends on. */
  private record Moment(long visible, long flushed, long snapshotsReleased, long merges) {}

  /** The largest dead share to put up with, and the size to which small files are merged. */
  public record Target(double deadShare, long fileBytes) {}

  /** A caller's wish to have every dead value gone, as of a survey that starts after it. */
  private static final class Sweep {
    boolean surveyed;
  }

  private final Workshop shop;
  private final JobScheduler background;
  private final Scheduler scheduler;

  private final Target target;
  private final List<Sweep> sweeps = new ArrayList<>();

  /** Trying these again would only keep writers out. Each sweep does, to report them. */
  private final Set<BlobFileMetadata> damaged = ConcurrentHashMap.newKeySet();

  private Runnable flushSoon = () -> {};
  private volatile BlobLiveness survey = new BlobLiveness(Map.of(), 0, Batch.MAX_VALUE);
  private Moment surveyed;
  private long nextLook;

  public BlobCollector(Workshop shop, Target target) {
    this.shop = shop;
    this.background = shop.background();
    this.scheduler = background.scheduler();
    this.target = target;
    this.surveyed = new Moment(-1, shop.versions().contents().flushPoint().sequence(), 0, 0);
    this.nextLook = scheduler.nanoTime() + PERIOD;
    background.addDispatcher(this::dispatch);
  }

  /** Sets how to ask, without waiting, for the active memtable to be flushed. */
  public void onFlushWanted(Runnable request) {
    background.change(() -> flushSoon = request);
  }

  /** Returns the bytes of the value files that the last survey found dead. */
  public long deadBytes() {
    return survey.deadIn(runs());
  }

  /** Returns once no value that was dead at the call is left, or enough has been done. */
  public void sweep(BooleanSupplier enough) {
    if (enough.getAsBoolean()) {
      return;
    }
    Sweep sweep = new Sweep();
    damaged.clear();
    background.change(() -> sweeps.add(sweep));
    try {
      background.await(() -> !sweeps.contains(sweep) || enough.getAsBoolean());
    } finally {
      background.change(() -> sweeps.remove(sweep));
    }
  }

  /** Taken from the view, which is what a job will pin. The catalog's contents run ahead of it. */
  private List<BlobFileMetadata> runs() {
    return shop.readStates().version().values().runs();
  }

  private void dispatch() {
    List<BlobFileMetadata> runs = runs();
    if (runs.isEmpty()) {
      sweeps.clear();
    } else if (background.reclaims.hasRoom(1) && !background.isClosing()) {
      boolean sweeping = sweeps.stream().anyMatch(sweep -> sweep.surveyed);
      List<BlobFileMetadata> victims =
          new BlobPicker(runs, survey, damaged, target.fileBytes)
              .choose(sweeping ? 0 : target.deadShare);
      if (!victims.isEmpty()) {
        shop.space()
            .tryStart(
                background.reclaims,
                victims.stream().mapToLong(survey::liveIn).sum(),
                new BlobRewriteJob(shop, victims, survey, damaged::add)::run,
                () -> {});
        return;
      }
      sweeps.removeIf(sweep -> sweep.surveyed);
      if (!sweeps.isEmpty() || isSurveyDue(runs)) {
        startSurvey();
      }
    }
  }

  private Moment now() {
    return new Moment(
        shop.snapshots().visible(),
        shop.readStates().version().flushed(),
        shop.snapshots().released(),
        shop.counters().compactions.sum());
  }

  private boolean isSurveyDue(List<BlobFileMetadata> runs) {
    Moment now = now();
    double suspect = suspectBytes(now, runs);
    if (suspect > 0 && isWellOverTarget(survey.deadIn(runs) + suspect, runs)) {
      return true;
    }
    if (scheduler.nanoTime() - nextLook < 0) {
      return false;
    }
    boolean changed = !now.equals(surveyed) || wantsFlush(survey, runs);
    if (!changed) {
      nextLook = scheduler.nanoTime() + PERIOD;
    }
    return changed;
  }

  /**
   * Guesses how much has died since the last survey. Both guesses grow with what a survey costs, so
   * a few large values in a large tree do not cause one after every flush.
   */
  private double suspectBytes(Moment now, List<BlobFileMetadata> runs) {
    Tree tree = shop.versions().contents().tree();
    long treeBytes = tree.bytes();
    long fresh =
        runs.stream()
            .filter(run -> run.firstSequence() > surveyed.flushed && !run.isSynthetic())
            .mapToLong(BlobFileMetadata::bytes)
            .sum();
    return Math.max(
        (now.flushed - surveyed.flushed) * survey.bytesPerEntry(),
        fresh >= treeBytes ? (double) fresh : 0);
  }

  private boolean wantsFlush(BlobLiveness latest, List<BlobFileMetadata> runs) {
    return latest.awaitingFlush() > 0
        && isWellOverTarget((double) latest.deadIn(runs) + latest.awaitingFlush(), runs);
  }

  private boolean isWellOverTarget(double dead, List<BlobFileMetadata> runs) {
    return dead
        > (target.deadShare + SLACK) * runs.stream().mapToLong(BlobFileMetadata::bytes).sum();
  }

  private void startSurvey() {
    Moment moment = now();
    List<Sweep> waiting = List.copyOf(sweeps);
    long start = scheduler.nanoTime();
    Runnable request = start - nextLook >= 0 ? flushSoon : () -> {};
    AtomicReference<@Nullable BlobLiveness> outcome = new AtomicReference<>();
    Runnable work =
        () -> {
          outcome.set(
              shop.readStates()
                  .pinning(
                      readState ->
                          BlobLiveness.of(
                              readState,
                              shop.snapshots().visible(),
                              shop.snapshots().over(readState.version()),
                              background::isClosing)));
          if (wantsFlush(requireNonNull(outcome.get()), runs())) {
            request.run();
          }
        };
    Runnable after =
        () -> {
          BlobLiveness result = outcome.get();
          if (result != null) {
            long end = scheduler.nanoTime();
            survey = result;
            surveyed = moment;
            nextLook = end + Math.max(PERIOD, DUTY * (end - start));
            waiting.forEach(sweep -> sweep.surveyed = true);
          }
        };
    background.start(background.reclaims, work, after);
  }
}
