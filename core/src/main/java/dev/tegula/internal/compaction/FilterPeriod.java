package dev.tegula.internal.compaction;

import com.google.common.math.LongMath;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.util.OptionParsers;
import dev.tegula.spi.Run;

/**
 * The time within which a compaction filter sees every entry. An entry may spend half of it in a
 * memtable, so the table that a flush writes has only the other half.
 */
public record FilterPeriod(long millis) {
  public FilterPeriod(Config config) {
    this(OptionParsers.millis(config.get(OptionKeys.FILTER_PERIOD)));
  }

  /** Returns the start of the period for a table flushed now. It is backdated by half a period. */
  public long startOfFlushed(long now) {
    return Math.max(0, now - millis / 2);
  }

  /** Returns when to flush writes that have been in a memtable since a time. */
  long flushTime(long since) {
    return LongMath.saturatedAdd(since, millis / 2);
  }

  long rewriteTime(Run run) {
    return LongMath.saturatedAdd(RunNotes.of(run).filtered(), millis);
  }
}
