package dev.tegula.internal.read;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.internal.util.Alarm;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.Scheduler;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Releases cursors and snapshots that became unreachable while open, and logs a warning.
 * Thread-safe. A watched object must keep itself reachable until each of its methods returns.
 */
public final class LeakDetector {
  private static final long PERIOD = Duration.ofSeconds(1).toNanos();

  /** The store's hold on one open cursor or snapshot. */
  public final class Watch extends PhantomReference<Object> {
    private final String noun;
    private final Runnable release;
    private final @Nullable Throwable origin;

    private Watch(Object owner, String noun, Runnable release) {
      super(owner, lost);
      this.noun = noun;
      this.release = release;
      this.origin = traces ? new Throwable("The " + noun + " was opened here.") : null;
    }

    /** Releases the cursor or snapshot. A second call does nothing. */
    public void close() {
      open.remove(this);
      release.run();
    }
  }

  private final ReferenceQueue<Object> lost = new ReferenceQueue<>();
  private final Set<Watch> open = ConcurrentHashMap.newKeySet();
  private final String location;
  private final boolean traces;
  private final LongAdder count;
  private final Alarm alarm;

  public LeakDetector(Scheduler scheduler, String location, boolean traces, LongAdder count) {
    this.alarm = new Alarm(scheduler, this::collect);
    this.location = location;
    this.traces = traces;
    this.count = count;
  }

  /** Watches an object. {@code release} must not refer to it, or it would stay reachable. */
  public Watch watch(Object owner, String noun, Runnable release) {
    Watch watch = new Watch(owner, noun, release);
    open.add(watch);
    alarm.schedule(PERIOD);
    return watch;
  }

  /** Releases what the garbage collector has found. It runs each second while anything is open. */
  private void collect() {
    if (!open.isEmpty()) {
      alarm.schedule(PERIOD);
    }
    while (lost.poll() instanceof Watch watch) {
      if (open.contains(watch)) {
        watch.close();
        count.increment();
        String message = "A %s of %s was never closed, and has been released.%s";
        String hint = traces ? "" : " Set leaks.trace=true to see where it was opened.";
        Diagnostics.log(WARNING, message.formatted(watch.noun, location, hint), watch.origin);
      }
    }
  }
}
