package dev.tegula.internal.compaction;

import com.google.common.primitives.Longs;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.ValueThresholds;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.version.TreeState;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadCredit;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether medium-sized values are stored inline or as blobs, under {@code
 * values.threshold=auto}. Compaction need not rewrite a blob, but each blob costs scans a random
 * read and garbage collection several lookups. Inline values are cheaper while a tree is shallow or
 * is being overwritten. So new values are separated only in a deep tree that is growing, and only
 * while writes outweigh scans. A table's blobs are moved back inline once scans have spent as much
 * on them as its rewrite would cost.
 *
 * <p>The picker owns this. Writers read only {@link #threshold}.
 */
public final class ValueSeparation {
  /**
   * The bytes of compaction that take as long as a scan's read of a cached blob, and of a cold one.
   */
  private static final int BLOB_COST = 512;

  private static final int COLD_BLOB_COST = 32 << 10;

  /** About how often compaction rewrites a value that is in a table. */
  private static final int REWRITES = 2;

  /** A tree is deep from this many times {@code level.base}, counting its blobs. */
  private static final int DEEP = 16;

  /**
   * A tree counts as being overwritten once this many flushes in a row have not raised its peak
   * size.
   */
  private static final int GROWTH_WINDOW = 4;

  private final ValueThresholds thresholds;

  /**
   * Whether space comes first, so that medium-sized values stay in tables. They compress far better
   * together than alone, and on zones the copy of the key beside each blob would cost capacity.
   */
  private final boolean savesSpace;

  private final BlobConverter.Rule inlining;
  private final ReadCredit credit = new ReadCredit();
  private final long maxBalance;
  private final long levelBase;
  private final double deadShare;

  /**
   * What separation would have cost recent scans, minus what it would have saved compaction. It
   * starts at its highest, so a keyspace that is written little separates only large values.
   */
  private long balance;

  private long largestSize;
  private long flushesSinceGrowth;
  private volatile int threshold;

  public ValueSeparation(Config config, BlobConverter.Rule conversion, boolean zoned) {
    thresholds = config.thresholds();
    savesSpace = zoned || config.get(Shape.COMPRESSION, Compression.class) != Compression.NONE;
    inlining =
        new BlobConverter.Rule(
            new ValueThresholds(thresholds.separateFrom(), thresholds.separateFrom()),
            conversion.budget / 2);
    deadShare = config.get(OptionKeys.VALUES_GARBAGE) / 100.0;
    maxBalance = config.get(OptionKeys.MEMTABLE_SIZE);
    levelBase = config.get(Shape.LEVEL_BASE);
    adjust(maxBalance);
  }

  /** Returns the size from which new values are blobs. */
  public int threshold() {
    return threshold;
  }

  ValueThresholds thresholds() {
    return thresholds;
  }

  private void adjust(long bytes) {
    balance = Longs.constrainToRange(balance + bytes, -maxBalance, maxBalance);
    threshold = balance > 0 || savesSpace ? thresholds.separateFrom() : thresholds.inlineBelow();
  }

  private boolean hasTooMuchGarbage(TreeState state) {
    long dead =
        state.blobs().stream().mapToLong(file -> file.bytes() - state.garbage().liveIn(file)).sum();
    return dead > deadShare * state.bytes();
  }

  void noteFlush(long bytes, TreeState state) {
    long size = state.bytes();
    flushesSinceGrowth = size > largestSize ? 0 : flushesSinceGrowth + 1;
    largestSize = Math.max(largestSize, size);
    boolean gains = size / DEEP >= levelBase && flushesSinceGrowth < GROWTH_WINDOW;
    adjust(gains ? -REWRITES * bytes : REWRITES * bytes);
  }

  void noteScan(ReadSampler.ScannedValue value, Tree tree, boolean cold) {
    long cost = (long) ReadSampler.VALUE_WEIGHT * (cold ? COLD_BLOB_COST : BLOB_COST);
    adjust(cost);
    for (int level = 0; level < tree.depth() && value.isBlob() && balance > 0; level++) {
      for (Node node : tree.level(level).overlapping(new Span(value.key(), value.key()))) {
        for (Run run : node.runs()) {
          if (run.oldestSequence() <= value.sequence()
              && value.sequence() <= run.newestSequence()) {
            credit.add(run, cost, Math.min(run.keys() * value.size(), inlining.budget));
          }
        }
      }
    }
  }

  /**
   * Plans a rewrite that moves a table's blobs inline, once scans have earned enough credit for it.
   * Each move leaves a dead blob, so nothing is moved while garbage collection is behind.
   */
  Optional<Compaction> takeScanned(Tree tree, TreeState state, MarkedForCompaction marked) {
    List<Run> due = credit.due(tree);
    if (due.isEmpty() || hasTooMuchGarbage(state)) {
      return Optional.empty();
    }
    for (Run run : due) {
      credit.spend(run);
      if (balance > 0 && marked.canConvert(run, inlining)) {
        return Optional.of(
            new Compaction(marked.rewrite(run, tree, Plan.Reason.READS), inlining, false));
      }
    }
    return Optional.empty();
  }
}
