package dev.tegula.internal.table;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.hashed.BloomCluster;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.spi.Run;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link BloomCluster} that some tables share, which is opened when first needed. It is only a
 * copy of their filters, so if it is damaged they use their own.
 *
 * <p>Any thread may probe it through a table that it may read. The monitor guards opening and
 * closing.
 */
final class FilterSummary implements AutoCloseable {
  /** What is known of a key and a table without opening that. */
  enum Verdict {
    ABSENT,
    LIKELY,
    UNKNOWN
  }

  private final Supplier<BloomCluster> opener;
  private volatile @Nullable BloomCluster cluster;
  private volatile boolean damaged;

  FilterSummary(Supplier<BloomCluster> opener) {
    this.opener = opener;
  }

  Verdict judge(Run run, GetContext lookup) {
    if (damaged) {
      return Verdict.UNKNOWN;
    }
    try {
      BloomCluster open = cluster;
      open = open == null ? open() : open;
      int table = open.indexOf(run);
      if (table < 0) {
        return Verdict.UNKNOWN;
      }
      return open.mayContain(table, lookup) ? Verdict.LIKELY : Verdict.ABSENT;
    } catch (CorruptionException e) {
      damaged = true;
      warn(e);
      return Verdict.UNKNOWN;
    }
  }

  static void warn(CorruptionException damage) {
    Diagnostics.log(
        WARNING,
        FileLocation.withoutRemedy(damage) + " It only repeats filters, so nothing is lost.",
        null);
  }

  private synchronized BloomCluster open() {
    BloomCluster open = cluster;
    if (open == null) {
      open = opener.get();
      cluster = open;
    }
    return open;
  }

  @Override
  public synchronized void close() {
    BloomCluster open = cluster;
    cluster = null;
    if (open != null) {
      open.close();
    }
  }
}
