package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CompactionFilter;
import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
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
      if (entry.expiry() > visibility.now() && isRejected(entry) && !mayBeReplaced(entry)) {
        blobs.drop(entry);
        entry.becomeTombstone();
        edit.removesLive = true;
      }
    }
    return entry;
  }

  private boolean isRejected(Entry entry) {
    byte[] value = valueOf(entry);
    try {
      return value != null && !filter.keep(visibility.order().userKey(entry), value);
    } catch (Throwable e) {
      Diagnostics.log(
          warned ? DEBUG : WARNING, "The compaction filter failed, so an entry is kept.", e);
      warned = true;
      return false;
    }
  }

  private byte @Nullable [] valueOf(Entry entry) {
    if (entry.kind.isOperand()) {
      return mergedValueOf(entry);
    }
    return entry.kind.isInline()
        ? entry.copyValue()
        : entry.kind.isBlob() ? blobs.read(entry) : null;
  }

  /**
   * An operand may never be compacted together with its value, so the two are read as a get would.
   */
  private byte @Nullable [] mergedValueOf(Entry operand) {
    try (ReadStates.Pin pin = blobs.readStates().pin()) {
      // Check after pinning. If the operand is still the newest version, no compaction can have
      // removed its base value from the pinned state.
      return mayBeReplaced(operand)
          ? null
          : pin.state().valueAt(visibility.order().userKey(operand), operand.sequence);
    } catch (StoreException e) {
      return null; // The entry stays, and reads of it report the failure.
    }
  }

  /**
   * Returns whether the keyspace has a merger and the key may have a newer version. That may be an
   * operand, and the filter must not judge part of a value. A newer put counts too, since a running
   * total in a memtable becomes an operand again after a crash.
   */
  private boolean mayBeReplaced(Entry entry) {
    if (!blobs.readStates().merger().exists()) {
      return false;
    }
    try (ReadStates.Pin pin = blobs.readStates().pin()) {
      GetContext lookup = lookupOf(entry, Long.MAX_VALUE);
      lookup.newestOnly = true;
      pin.state().find(lookup);
      return lookup.found.sequence > entry.sequence;
    } catch (CorruptionException e) {
      return true;
    }
  }

  private GetContext lookupOf(Entry entry, long visible) {
    return visibility.order().lookup(visibility.order().userKey(entry), visible);
  }
}
