package dev.tegula.internal.table;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.hashed.Cluster;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.spi.Run;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Cluster} that some tables share, which is opened when first needed. It is only a copy
 * of their filters, so if it is damaged they use their own.
 *
 * <p>Any thread may probe it through a table that it may read. The monitor guards opening and
 * closing.
 */
final class Summary implements AutoCloseable {
  /** What is known of a key and a table without opening that. */
  enum Verdict {
    ABSENT,
    LIKELY,
    UNKNOWN
  }

  private final Supplier<Cluster> opener;
  private volatile @Nullable Cluster cluster;
  private volatile boolean damaged;

  Summary(Supplier<Cluster> opener) {
    this.opener = opener;
  }

  Verdict judge(Run run, Lookup lookup) {
    if (damaged) {
      return Verdict.UNKNOWN;
    }
    try {
      Cluster open = cluster;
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
        Origin.withoutRemedy(damage) + " It only repeats filters, so nothing is lost.",
        null);
  }

  private synchronized Cluster open() {
    Cluster open = cluster;
    if (open == null) {
      open = opener.get();
      cluster = open;
    }
    return open;
  }

  @Override
  public synchronized void close() {
    Cluster open = cluster;
    cluster = null;
    if (open != null) {
      open.close();
    }
  }
}
