package dev.tegula.internal.schedule;

import java.time.Duration;

/**
 * Keeps a directory's {@link ReserveFile} at the size that the {@link SpaceManager} asks for. The
 * scheduler's pass owns all state.
 */
public final class ReserveScheduler {
  /** A smaller reserve is not worth a file. */
  private static final int MIN_STEP = 64 << 10;

  private static final int MAX_STEP = 1 << 20;

  /** How long the file may be too large, and the pause after it could not reach its size. */
  private static final long PAUSE = Duration.ofSeconds(5).toNanos();

  private final JobScheduler scheduler;
  private final JobQueue jobs;
  private final SpaceManager space;
  private final ReserveFile file;
  private long nextGrowth;
  private boolean oversize;
  private long shrinkAt;

  public ReserveScheduler(JobScheduler scheduler, SpaceManager space, ReserveFile file) {
    this.scheduler = scheduler;
    this.space = space;
    this.file = file;
    this.nextGrowth = scheduler.nanoTime();
    this.jobs = scheduler.last.newQueue("change to the reserve", false, null, this::dispatch);
  }

  /** Posts the event that writers have claimed more space. */
  public void wake() {
    if (isShortOf(space.wantedReserve())) {
      jobs.wake();
    }
  }

  private boolean isShortOf(long wanted) {
    return wanted - file.size() >= Math.max(MIN_STEP, wanted / 8);
  }

  private void dispatch() {
    long now = scheduler.nanoTime();
    long wanted = space.wantedReserve();
    shrinkAt = oversize ? shrinkAt : now + PAUSE;
    oversize = file.size() > 2 * wanted;
    if (!jobs.hasRoom(1) || scheduler.isClosing() || !(oversize || isShortOf(wanted))) {
      return;
    }
    long delay = (oversize ? shrinkAt : nextGrowth) - now;
    if (delay > 0) {
      jobs.wakeAfter(delay);
    } else if (oversize) {
      jobs.start(this::trim, () -> oversize = false);
    } else {
      jobs.start(() -> growTo(wanted), () -> nextGrowth = isShortOf(wanted) ? now + PAUSE : now);
    }
  }

  private void growTo(long wanted) {
    boolean growing = true;
    while (growing && file.size() < wanted && !scheduler.isClosing()) {
      int step = (int) Math.min(MAX_STEP, wanted - file.size());
      growing = space.canReserve(step) && file.grow(step);
    }
  }

  /** Gives back whatever is no longer wanted. */
  public void trim() {
    long wanted = space.wantedReserve();
    if (file.size() > wanted) {
      file.shrinkTo(wanted < MIN_STEP ? 0 : wanted);
    }
  }
}
