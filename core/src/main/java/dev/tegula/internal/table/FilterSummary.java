package dev.tegula.internal.table;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.cache.CachedFile;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.hashed.BloomCluster;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.spi.Run;

/**
 * The {@link BloomCluster} that some tables share. It is only a copy of their filters, so gets do
 * without it if it is damaged. Any thread that may read one of the tables may probe it.
 */
final class FilterSummary implements AutoCloseable {
  /** Whether a table may have a key, as far as the summary can tell. */
  enum Verdict {
    ABSENT,
    LIKELY,
    UNKNOWN
  }

  private final CachedFile<BloomCluster> file;
  private volatile boolean damaged;

  FilterSummary(CachedFile<BloomCluster> file) {
    this.file = file;
  }

  Verdict probe(Run run, GetContext lookup) {
    if (damaged) {
      return Verdict.UNKNOWN;
    }
    try (var lease = file.acquire()) {
      int table = lease.reader.indexOf(run);
      if (table < 0) {
        return Verdict.UNKNOWN;
      }
      return lease.reader.mayContain(table, lookup) ? Verdict.LIKELY : Verdict.ABSENT;
    } catch (CorruptionException e) {
      damaged = true;
      warn(e);
      return Verdict.UNKNOWN;
    }
  }

  static void warn(CorruptionException damage) {
    Diagnostics.log(
        WARNING,
        FileLocation.withoutRemedy(damage)
            + " It only holds copies of filters, so nothing is lost.",
        null);
  }

  @Override
  public void close() {
    file.close();
  }
}
