package dev.tegula.internal.read;

import dev.tegula.spi.Run;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Samples the runs that gets search without finding their key, for LevelDB's seek compaction.
 *
 * <p>Readers count in stripes without synchronization, since a miscount only shifts the sample. The
 * scheduler is woken for each batch of samples, and passes them to the strategy.
 */
public final class ReadSampler {
  /** How many gets each sample stands for. */
  public static final int WEIGHT = 32;

  private static final int BATCH = 32;
  private static final int MAX_WAITING = 1024;
  private static final int STRIPES = 16;
  private static final int STRIDE = 16;

  private final int[] counts = new int[STRIPES * STRIDE];
  private final Queue<Run> samples = new LinkedBlockingQueue<>(MAX_WAITING);
  private final AtomicInteger taken = new AtomicInteger();
  private final Runnable onBatch;

  public ReadSampler(Runnable onBatch) {
    this.onBatch = onBatch;
  }

  void add(Run passed) {
    int stripe = (int) (Thread.currentThread().getId() & (STRIPES - 1)) * STRIDE;
    if (++counts[stripe] % WEIGHT == 0) {
      samples.offer(passed);
      if (taken.incrementAndGet() % BATCH == 0) {
        onBatch.run();
      }
    }
  }

  public void drain(Consumer<Run> receiver) {
    for (Run run = samples.poll(); run != null; run = samples.poll()) {
      receiver.accept(run);
    }
  }
}
