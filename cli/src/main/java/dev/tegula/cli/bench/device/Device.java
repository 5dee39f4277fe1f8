package dev.tegula.cli.bench.device;

import java.util.concurrent.locks.LockSupport;

/**
 * A modelled drive, which serves transfers in the order of their arrival. Thread-safe: the monitor
 * guards the queue's state, and callers sleep outside it.
 */
final class Device {
  /** The passing of time, which a test replaces. */
  interface Timer {
    long now();

    void sleepUntil(long time);
  }

  /** Waking takes about this long, so a sleep is asked to end that much earlier. */
  private static final long WAKE_NANOS = 60_000;

  static final Timer REAL_TIME =
      new Timer() {
        @Override
        public long now() {
          return System.nanoTime();
        }

        @Override
        public void sleepUntil(long time) {
          // Thread.sleep would round up to a millisecond on Java 17.
          for (long left = time - now(); left > WAKE_NANOS; left = time - now()) {
            LockSupport.parkNanos(left - WAKE_NANOS);
          }
        }
      };

  final DeviceModel model;
  private final Timer timer;
  private long idleAt;
  private long headFile = -1;
  private long headPosition;

  Device(DeviceModel model, Timer timer) {
    this.model = model;
    this.timer = timer;
    this.idleAt = timer.now();
  }

  /** Returns once the bytes have been read. */
  void read(long file, long position, long length) {
    timer.sleepUntil(enqueue(file, position, length, model.readRate()));
  }

  /**
   * Returns once the write has begun, since an operating system writes back while the program goes
   * on.
   */
  void write(long file, long position, long length) {
    timer.sleepUntil(
        enqueue(file, position, length, model.writeRate()) - nanos(length, model.writeRate()));
  }

  /**
   * Returns once all earlier writes are durable. The real sync runs meanwhile, so that its time is
   * not added.
   */
  void sync(Runnable real) {
    long done = occupy(model.syncNanos());
    real.run();
    timer.sleepUntil(done);
  }

  /** Queues a transfer, and returns when it ends. */
  private synchronized long enqueue(long file, long position, long length, double rate) {
    long seek = file == headFile && position == headPosition ? 0 : model.seekNanos();
    headFile = file;
    headPosition = position + length;
    long exclusive = seek / model.parallelSeeks();
    return occupy(exclusive + nanos(length, rate)) + seek - exclusive;
  }

  private synchronized long occupy(long nanos) {
    idleAt += Math.max(0, timer.now() - idleAt) + nanos;
    return idleAt;
  }

  private static long nanos(long bytes, double rate) {
    return Math.round(bytes * 1e9 / rate);
  }
}
