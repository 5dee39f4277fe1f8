package dev.tegula.internal.read;

import dev.tegula.internal.config.ValueThresholds;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.GetContext;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Samples the gets that search several runs, all scans, and the medium-sized values that scans
 * read, so that compaction can favour what is read.
 *
 * <p>Readers count in stripes without synchronization, since a miscount only shifts the sample. The
 * scheduler is woken for each batch of samples, and passes them to the strategy.
 */
public final class ReadSampler {
  /** How many reads each sample stands for. */
  public static final int WEIGHT = 32;

  /** How many scanned values each sample stands for. There are many more of them than reads. */
  public static final int VALUE_WEIGHT = 512;

  private static final int BATCH = 128;
  private static final int MAX_WAITING = 1024;
  private static final int STRIPES = 16;
  private static final int STRIDE = 16;

  /** One sampled read. */
  public sealed interface Sample {}

  /** A get that searched several runs, or a scan if {@code firstSearched} is null. */
  public record Search(Key key, @Nullable Run firstSearched, int searched) implements Sample {}

  /** A value that a scan has read. */
  public record ScannedValue(Key key, long sequence, int size, boolean isBlob) implements Sample {}

  private final int[] counts = new int[STRIPES * STRIDE];
  private final Queue<Sample> samples = new LinkedBlockingQueue<>(MAX_WAITING);
  private final AtomicInteger taken = new AtomicInteger();
  private final boolean samplesSearches;
  private final ValueThresholds thresholds;
  private final Runnable onBatch;

  public ReadSampler(boolean samplesSearches, ValueThresholds thresholds, Runnable onBatch) {
    this.samplesSearches = samplesSearches;
    this.thresholds = thresholds;
    this.onBatch = onBatch;
  }

  public boolean samplesAnything() {
    return samplesSearches || !thresholds.isFixed();
  }

  void addGet(GetContext lookup) {
    if (samplesSearches && isDue(0, WEIGHT)) {
      add(new Search(Key.of(lookup.key), lookup.firstSearched, lookup.searched));
    }
  }

  void addScan(Entry at) {
    if (samplesSearches && isDue(1, WEIGHT)) {
      add(new Search(Key.of(at.copyKey()), null, 0));
    }
  }

  void addValue(Entry entry, int size) {
    if (size >= thresholds.inlineBelow()
        && size < thresholds.separateFrom()
        && isDue(2, VALUE_WEIGHT)) {
      add(new ScannedValue(Key.of(entry.copyKey()), entry.sequence, size, entry.kind.isBlob()));
    }
  }

  /** Each kind is counted apart, so that a regular pattern of reads cannot hide one. */
  private boolean isDue(int kind, int weight) {
    int stripe = (int) (Thread.currentThread().getId() & (STRIPES - 1)) * STRIDE;
    return ++counts[stripe + kind] % weight == 0;
  }

  private void add(Sample sample) {
    samples.offer(sample);
    if (taken.incrementAndGet() % BATCH == 0) {
      onBatch.run();
    }
  }

  public void drain(Consumer<Sample> receiver) {
    for (Sample sample = samples.poll(); sample != null; sample = samples.poll()) {
      receiver.accept(sample);
    }
  }
}
