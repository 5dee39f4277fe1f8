package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.WARNING;

import com.google.common.primitives.Doubles;
import dev.tegula.StoreFullException;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.ClosingBudget;
import dev.tegula.internal.schedule.JobGroup;
import dev.tegula.internal.schedule.JobLimit;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.internal.version.TreeState;
import dev.tegula.internal.version.TreeVersions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects garbage in blob files, one job at a time, to keep their dead share under a target. It
 * goes by the {@link GarbageCounts} that flushes and compactions keep, and slows writers when it
 * falls behind.
 *
 * <p>The scheduler's pass owns all state that is not in a concurrent collection or volatile.
 */
public final class BlobCollector {
  /** How often to look whether snapshots have closed, or space has returned. */
  private static final long POLL = Duration.ofSeconds(1).toNanos();

  private static final long PAUSE_WHEN_FULL = Duration.ofSeconds(10).toNanos();

  /** By how much the dead share may exceed its target before writers are slowed. */
  private static final double SLACK = 0.03;

  /** Writers stall once the garbage beyond the target and its slack would fill this many files. */
  private static final int STALL_FILES = 2;

  /** A request to collect all the garbage of some files. */
  private static final class FullCollection {
    final Set<BlobFileMetadata> files;

    FullCollection(List<BlobFileMetadata> files) {
      this.files = Set.copyOf(files);
    }
  }

  private final JobGroup group;
  private final JobQueue jobs;
  private final SpaceManager space;
  private final TreeVersions versions;
  private final Snapshots snapshots;
  private final BlobRewriter rewriter;
  private final ClosingBudget closing;
  private final BlobLimits configured;
  private final boolean fitsLimits;
  private final Queue<FullCollection> requests = new ConcurrentLinkedQueue<>();
  private final Map<BlobFileMetadata, BlobRewriter.Obstacle> obstacles = new ConcurrentHashMap<>();

  /**
   * The time at which rewrites may resume after one ran out of space. Until then, files are only
   * measured or deleted.
   */
  private volatile long rewriteFrom;

  private volatile double debt;
  private volatile BlobLimits limits;

  public BlobCollector(
      Config config,
      JobGroup group,
      JobLimit limit,
      ClosingBudget closing,
      SpaceManager space,
      TreeVersions versions,
      Snapshots snapshots,
      BlobRewriter rewriter) {
    this.group = group;
    this.space = space;
    this.versions = versions;
    this.snapshots = snapshots;
    this.rewriter = rewriter;
    this.rewriteFrom = group.nanoTime();
    this.closing = closing;
    this.configured = BlobLimits.of(config);
    this.fitsLimits = !config.thresholds().isFixed();
    this.limits = configured;
    this.jobs = group.newQueue("collection of values", true, limit, this::dispatch);
  }

  /** Returns whether writers should wait for collection. */
  public boolean stalls() {
    return debt >= 1;
  }

  /** Returns the share of their time that writers should pause for. */
  public double debt() {
    return debt;
  }

  /** Returns the size at which a WAL segment with blobs should be flushed. */
  public long segmentBytes() {
    return limits.segmentBytes();
  }

  /** Returns how many files could not be collected because they are damaged. */
  public int damagedFiles() {
    return (int) obstacles.values().stream().filter(BlobRewriter.Obstacle::damaged).count();
  }

  /**
   * Returns once no value that was dead at the call is left, or {@code enough} is true. Returns
   * false if the job group is closed first.
   */
  public boolean collectAll(BooleanSupplier enough) {
    if (enough.getAsBoolean() || versions.current().blobs().files().isEmpty()) {
      return true;
    }
    FullCollection request = new FullCollection(versions.current().state().blobs());
    obstacles.replaceAll((file, old) -> old.withoutHeld()); // A damaged table may have gone since.
    requests.add(request);
    try {
      jobs.wake();
      return group.await(() -> !requests.contains(request) || enough.getAsBoolean());
    } finally {
      requests.remove(request);
    }
  }

  private void dispatch() {
    List<FullCollection> waiting = List.copyOf(requests);
    long firstPendingId = versions.firstPendingId();
    TreeState state = versions.current().state();
    BlobLimits usual = fitsLimits ? configured.fittedTo(state) : configured;
    limits = space.isZoned() ? usual.within(space.spare(), state) : usual;
    if (state.blobs().isEmpty() && jobs.running() == 0) {
      requests.removeAll(waiting);
      debt = 0;
      return;
    }
    long room = group.nanoTime() - rewriteFrom < 0 ? 0 : space.roomForJobs();
    BlobPicker picker =
        new BlobPicker(state, obstacles, limits.segmentBytes(), room, firstPendingId);
    if (jobs.hasRoom(1)) {
      forgetClosedSnapshots();
      choose(picker, waiting).ifPresent(choice -> start(choice, picker));
    }
    boolean working = jobs.running() > 0 || jobs.isWaiting();
    debt =
        working
            ? Doubles.constrainToRange(
                picker.excess(limits.deadShare() + SLACK) / (STALL_FILES * limits.segmentBytes()),
                0,
                1)
            : 0;
    if (state.blobs().stream().anyMatch(picker::isPostponed)) {
      jobs.wakeAfter(POLL);
    }
  }

  private void forgetClosedSnapshots() {
    if (!obstacles.isEmpty()) {
      Set<Long> open = snapshots.sequences();
      obstacles.replaceAll(
          (file, old) -> open.containsAll(old.holders()) ? old : old.withoutHeld());
      obstacles.values().removeIf(BlobRewriter.Obstacle::isEmpty);
    }
  }

  private Optional<BlobPicker.Choice> choose(BlobPicker picker, List<FullCollection> waiting) {
    for (FullCollection request : waiting) {
      Optional<BlobPicker.Choice> step = picker.choose(0, request.files::contains);
      if (step.isPresent()) {
        return step;
      }
      requests.remove(request);
    }
    return picker.choose(limits.deadShare(), file -> true);
  }

  private void start(BlobPicker.Choice choice, BlobPicker picker) {
    if (closing.tryStart(group, choice.bytes())) {
      long output =
          Math.min(
              Math.max(0, choice.mostOutput()),
              choice.files().stream().mapToLong(picker::neededIn).sum());
      AtomicReference<@Nullable List<BlobRewriter.Obstacle>> found = new AtomicReference<>();
      space.tryStart(
          jobs,
          output,
          used -> found.set(collect(choice, used)),
          () -> Optional.ofNullable(found.get()).ifPresent(each -> note(choice, each)));
    }
  }

  /**
   * Runs one collection. Running out of space must not fail writers, since their deletes may free
   * the space that it needs.
   */
  private @Nullable List<BlobRewriter.Obstacle> collect(
      BlobPicker.Choice choice, LongConsumer used) {
    try {
      return rewriter.collect(choice, used, closing.cancellation(group, choice.bytes()));
    } catch (StoreFullException e) {
      if (choice.mostOutput() <= 0) {
        throw e; // Even the manifest has no room.
      }
      Diagnostics.log(
          WARNING, "Garbage collection of value files is put off until there is more space.", e);
      rewriteFrom = group.nanoTime() + PAUSE_WHEN_FULL;
      return null;
    }
  }

  private void note(BlobPicker.Choice choice, List<BlobRewriter.Obstacle> found) {
    choice.files().forEach(obstacles::remove);
    found.stream()
        .filter(obstacle -> !obstacle.isEmpty())
        .forEach(obstacle -> obstacles.put(obstacle.file(), obstacle));
  }
}
