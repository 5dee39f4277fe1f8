package dev.tegula.internal.version;

import com.google.common.collect.Range;
import dev.tegula.CorruptionException;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.Table;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import org.jspecify.annotations.Nullable;

/** A {@link Quarantine} with its file, as a version has it. */
public record QuarantinedTable(Quarantine quarantine, Table table, FileLocation location) {
  /** Searches the table if it may have lost a newer version than the one found so far. */
  void get(GetContext lookup, boolean hashed) {
    Run run = quarantine.run();
    if (lookup.found.sequence < run.newestSequence() && run.oldestSequence() <= lookup.visible) {
      Range<Key> keys = quarantine.lost().rangeContaining(Key.of(lookup.key));
      if (keys != null) {
        try {
          table.get(lookup);
        } catch (CorruptionException e) {
          throw error(keys, hashed, e);
        }
      }
    }
  }

  /** Returns the error for a read of one of the lost ranges. */
  public CorruptionException error(Range<Key> keys, boolean hashed, @Nullable Throwable cause) {
    return new CorruptionException(
        "%s is damaged, in the table at offset %s, so %s cannot be read. You can still overwrite or delete those keys, and scans succeed again once a range delete covers %s.%s"
            .formatted(
                location,
                location.start(),
                Quarantine.describe(keys, hashed),
                hashed ? "all keys" : "them all",
                FileLocation.REMEDY),
        cause);
  }
}
