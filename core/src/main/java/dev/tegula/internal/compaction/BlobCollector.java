package dev.tegula.internal.compaction;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.version.VersionSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects garbage in blob files, to keep their dead share under a target. It alternates between
 * measuring {@link BlobLiveness} and rewriting files, one job at a time.
 *
 * <p>It measures when enough has been flushed to put the target at risk. Otherwise it measures
 * every few seconds if anything has changed, so an idle store gives space back too.
 *
 * <p>The scheduler's pass owns all state that is not in a concurrent collection or volatile.
 */
public final class BlobCollector {
  private static final long PERIOD = Duration.ofSeconds(5).toNanos();

  /** Periodic measurements take at most one part in this many of the time. */
  private static final int DUTY = 20;

  /** By how much the dead share may exceed its target before it is measured early. */
  private static final double SLACK = 0.1;

  /** The inputs of a measurement. While they are unchanged, so is its result. */
  private record Inputs(long visible, long flushed, long snapshotsReleased, long merges) {}

  /** A request to collect all garbage, as found by a measurement that starts after the request. */
  private static final class FullCollection {
    boolean measured;
  }

  private final JobScheduler scheduler;
  private final JobQueue jobs;
  private final SpaceManager space;
  private final VersionSet versions;
  private final Supplier<Inputs> inputs;
  private final BlobRewriter rewriter;
  private final Runnable requestFlush;
  private final double deadShare;
  private final long fileBytes;
  private final Queue<FullCollection> requests = new ConcurrentLinkedQueue<>();

  /** Retrying these would only keep writes failing, so only a full collection does. */
  private final Set<BlobFileMetadata> damaged = ConcurrentHashMap.newKeySet();

  private volatile BlobLiveness liveness = new BlobLiveness(Map.of(), 0, Batch.MAX_VALUE);
  private Inputs measured;
  private long nextCheck;

  public BlobCollector(
      Config config,
      JobScheduler scheduler,
      SpaceManager space,
      VersionSet versions,
      Snapshots snapshots,
      LongSupplier merges,
      BlobRewriter rewriter,
      Runnable requestFlush) {
    this.scheduler = scheduler;
    this.space = space;
    this.versions = versions;
    this.inputs =
        () ->
            new Inputs(
                snapshots.visible(),
                versions.current().flushed(),
                snapshots.released(),
                merges.getAsLong());
    this.rewriter = rewriter;
    this.requestFlush = requestFlush;
    this.deadShare = config.get(OptionKeys.VALUES_GARBAGE) / 100.0;
    this.fileBytes = config.get(OptionKeys.VALUES_SEGMENT);
    this.measured = new Inputs(-1, versions.current().flushed(), 0, 0);
    this.nextCheck = scheduler.nanoTime() + PERIOD;
    this.jobs = scheduler.newQueue("collection of values", true, this::dispatch);
  }

  /** Returns the bytes of the blob files that were dead when last measured. */
  public long deadBytes() {
    return liveness.deadIn(files());
  }

  /** Returns once no value that was dead at the call is left, or {@code enough} is true. */
  public void collectAll(BooleanSupplier enough) {
    if (enough.getAsBoolean()) {
      return;
    }
    FullCollection request = new FullCollection();
    damaged.clear();
    requests.add(request);
    try {
      jobs.wake();
      scheduler.await(() -> !requests.contains(request) || enough.getAsBoolean());
    } finally {
      requests.remove(request);
    }
  }

  private List<BlobFileMetadata> files() {
    return versions.current().state().blobs();
  }

  private void dispatch() {
    List<FullCollection> waiting = List.copyOf(requests);
    List<BlobFileMetadata> files = files();
    if (files.isEmpty()) {
      requests.removeAll(waiting);
    } else if (jobs.hasRoom(1) && !scheduler.isClosing()) {
      boolean full = waiting.stream().anyMatch(request -> request.measured);
      BlobLiveness known = liveness;
      List<BlobFileMetadata> chosen =
          new BlobPicker(files, known, damaged, fileBytes).choose(full ? 0 : deadShare);
      if (!chosen.isEmpty()) {
        long bytes = chosen.stream().mapToLong(known::liveIn).sum();
        space.tryStart(
            jobs, bytes, used -> rewriter.rewrite(chosen, known, used, damaged::add), () -> {});
        return;
      }
      requests.removeIf(request -> request.measured);
      if (!requests.isEmpty() || isMeasurementDue(files)) {
        startMeasuring();
      } else {
        jobs.wakeAfter(Math.min(PERIOD, nextCheck - scheduler.nanoTime()));
      }
    }
  }

  private boolean isMeasurementDue(List<BlobFileMetadata> files) {
    Inputs now = inputs.get();
    double suspect = suspectBytes(now, files);
    if (suspect > 0 && isWellOverTarget(liveness.deadIn(files) + suspect, files)) {
      return true;
    }
    if (scheduler.nanoTime() - nextCheck < 0) {
      return false;
    }
    boolean changed = !now.equals(measured) || wantsFlush(liveness, files);
    if (!changed) {
      nextCheck = scheduler.nanoTime() + PERIOD;
    }
    return changed;
  }

  /**
   * Estimates the bytes that have died since the last measurement. Both estimates are scaled by the
   * tree, which a measurement reads. So a few blobs in a large tree do not cause one at each flush.
   */
  private double suspectBytes(Inputs now, List<BlobFileMetadata> files) {
    long fresh =
        files.stream()
            .filter(file -> file.firstSequence() > measured.flushed && !file.isSynthetic())
            .mapToLong(BlobFileMetadata::bytes)
            .sum();
    return Math.max(
        (now.flushed - measured.flushed) * liveness.bytesPerEntry(),
        fresh >= versions.current().tree().bytes() ? (double) fresh : 0);
  }

  private boolean wantsFlush(BlobLiveness latest, List<BlobFileMetadata> files) {
    return latest.awaitingFlush() > 0
        && isWellOverTarget((double) latest.deadIn(files) + latest.awaitingFlush(), files);
  }

  private boolean isWellOverTarget(double dead, List<BlobFileMetadata> files) {
    return dead > (deadShare + SLACK) * files.stream().mapToLong(BlobFileMetadata::bytes).sum();
  }

  private void startMeasuring() {
    Inputs before = inputs.get();
    List<FullCollection> waiting = List.copyOf(requests);
    long start = scheduler.nanoTime();
    boolean periodic = start - nextCheck >= 0;
    AtomicReference<@Nullable BlobLiveness> outcome = new AtomicReference<>();
    jobs.start(
        () -> {
          BlobLiveness result = rewriter.measure();
          outcome.set(result);
          if (periodic && wantsFlush(result, files())) {
            requestFlush.run();
          }
        },
        () -> {
          BlobLiveness result = outcome.get();
          if (result != null) {
            long end = scheduler.nanoTime();
            liveness = result;
            measured = before;
            nextCheck = end + Math.max(PERIOD, DUTY * (end - start));
            waiting.forEach(request -> request.measured = true);
          }
        });
  }
}
