package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.ValueThresholds;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.GarbageDelta;
import dev.tegula.internal.version.Version;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;

/**
 * Moves values between a table and blob files while the table is rewritten, after the threshold has
 * changed or for the sake of scans. It stops at a budget, and leaves the rest for a later rewrite.
 */
public final class BlobConverter implements EntryConverter {
  /** Where values belong, and how many bytes one job may move. Thread-safe. */
  public static final class Rule {
    private static final int BUDGET_TABLES = 8;

    final int inlineBelow;
    final int separateFrom;
    final long budget;

    /**
     * Set once a blob could not be read. Inlining then stops, or that blob's table would be
     * rewritten again and again.
     */
    private volatile boolean metDamage;

    public Rule(Config config) {
      this(config.thresholds(), BUDGET_TABLES * config.get(Shape.TABLE_SIZE));
    }

    Rule(ValueThresholds thresholds, long budget) {
      this.inlineBelow = thresholds.inlineBelow();
      this.separateFrom = thresholds.separateFrom();
      this.budget = budget;
    }

    /** A moved value takes space twice, until its old copy is deleted. */
    boolean fitsIn(SpaceManager space) {
      return space.spare() > 2 * budget;
    }

    boolean isBrokenBy(Run run) {
      RunNotes notes = RunNotes.of(run);
      return notes.largestInline() >= separateFrom
          || (notes.smallestSeparated() < inlineBelow && !metDamage);
    }
  }

  private final Rule rule;
  private final Version version;
  private final Visibility visibility;
  private final BlobSeparator separator;
  private final GarbageDelta garbage;
  private final Entry converted = new Entry();
  private long moved;

  /** The version must be pinned from before the snapshots were listed until the job ends. */
  BlobConverter(
      Rule rule,
      Version version,
      Visibility visibility,
      BlobSeparator separator,
      GarbageDelta garbage) {
    this.rule = rule;
    this.version = version;
    this.visibility = visibility;
    this.separator = separator;
    this.garbage = garbage;
  }

  @Override
  public Entry apply(Entry entry) {
    if (moved < rule.budget && separator.separates(entry)) {
      moved += BlobRecord.size(entry.keyLength, entry.valueSize());
      return separator.apply(entry);
    }
    if (moved < rule.budget && entry.kind.isBlob() && entry.handle().length() < rule.inlineBelow) {
      try {
        return inline(entry);
      } catch (CorruptionException e) {
        rule.metDamage = true;
        Diagnostics.log(WARNING, "A value could not be read, so it stays in its value file.", e);
      }
    }
    return entry;
  }

  @Override
  public boolean isFull() {
    return separator.isFull();
  }

  @Override
  public void betweenTables() {
    separator.betweenTables();
  }

  /**
   * Replaces a blob handle by its value. An entry that no reader can see becomes a tombstone
   * instead, since its blob may be gone.
   */
  private Entry inline(Entry entry) {
    byte[] key = visibility.order().userKey(entry);
    BlobHandle handle = version.liveBlob(key, entry.handle().number(), visibility);
    if (handle == null) {
      if (ObsoleteEntryFilter.mayBeUncountedBlob(entry, visibility)) {
        garbage.addDeadBlob(version, key.length, entry.handle());
      }
      entry.becomeTombstone();
      return entry;
    }
    byte[] value = version.blobs().fileOf(handle.number()).read(key, handle);
    garbage.addDeadBlob(version, key.length, handle);
    moved += value.length;
    return converted.setConverted(entry, value);
  }
}
