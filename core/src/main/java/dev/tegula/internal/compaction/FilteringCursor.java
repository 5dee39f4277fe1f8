package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CompactionFilter;
import dev.tegula.CorruptionException;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.PendingEdit;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values that a user's compaction filter rejects into tombstones, so that no older
 * version shows through.
 */
final class FilteringCursor implements EntryCursor {
  private final EntryCursor source;
  private final CompactionFilter filter;
  private final Visibility visibility;
  private final BlobValues blobs;
  private final PendingEdit edit;
  private final Entry previous = new Entry();
  private boolean anyPrevious;
  private boolean warned;

  FilteringCursor(
      EntryCursor source,
      CompactionFilter filter,
      Visibility visibility,
      BlobValues blobs,
      PendingEdit edit) {
    this.source = source;
    this.filter = filter;
    this.visibility = visibility;
    this.blobs = blobs;
    this.edit = edit;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    anyPrevious = false;
    return filtered(source.seek(key));
  }

  @Override
  public @Nullable Entry next() {
    return filtered(source.next());
  }

  private @Nullable Entry filtered(@Nullable Entry entry) {
    if (entry != null && (!anyPrevious || entry.compareKey(previous) != 0)) {
      anyPrevious = true;
      previous.setKey(entry);
      if (entry.expiry() > visibility.now() && isRejected(entry) && !mayHaveOperands(entry)) {
        blobs.drop(entry);
        entry.becomeTombstone();
        edit.removesLive = true;
      }
    }
    return entry;
  }

  private boolean isRejected(Entry entry) {
    byte[] value =
        entry.kind.isInline() ? entry.copyValue() : entry.kind.isBlob() ? blobs.read(entry) : null;
    try {
      return value != null && !filter.keep(visibility.order().userKey(entry), value);
    } catch (RuntimeException | Error e) {
      Diagnostics.log(
          warned ? DEBUG : WARNING, "The compaction filter failed, so an entry is kept.", e);
      warned = true;
      return false;
    }
  }

  /** A value that has operands on it is only part of what the filter should judge. */
  private boolean mayHaveOperands(Entry entry) {
    if (!blobs.readStates().merger().exists()) {
      return false;
    }
    try (ReadStates.Pin pin = blobs.readStates().pin()) {
      GetContext lookup =
          visibility.order().lookup(visibility.order().userKey(entry), Long.MAX_VALUE);
      lookup.newestOnly = true;
      pin.state().find(lookup);
      return lookup.found.kind.isOperand() && lookup.found.sequence > entry.sequence;
    } catch (CorruptionException e) {
      return true;
    }
  }
}
