package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.Visibility;
import dev.tegula.spi.Tree;
import org.jspecify.annotations.Nullable;

/** The tables and blob files of the store, as one commit left them. Immutable. */
public record Version(TreeReader tables, BlobFileSet blobs, ManifestState state) {
  public static final Version EMPTY =
      new Version(TreeReader.EMPTY, BlobFileSet.EMPTY, ManifestState.empty(0));

  public Tree tree() {
    return state.tree();
  }

  public RangeTombstones ranges() {
    return state.ranges();
  }

  /** Returns the sequence number of the last write that has been flushed. */
  public long flushed() {
    return state.flushPoint().sequence();
  }

  /**
   * Returns the handle of a blob if some reader can still reach it, or else null. Expiry does not
   * count, since the clock may be set back.
   */
  public @Nullable BlobHandle liveBlob(byte[] key, long number, Visibility visibility) {
    // If any reader sees a write, the first reader after it does. A synthetic number does not say
    // when its write was made, so then every reader is tried.
    int first = number < BlobHandle.FIRST_SYNTHETIC ? visibility.stripeOf(number) : 0;
    int last = number < BlobHandle.FIRST_SYNTHETIC ? first : visibility.snapshots().length;
    for (int stripe = first; stripe <= last; stripe++) {
      GetContext lookup = visibility.order().lookup(key, visibility.endOf(stripe));
      tables.get(lookup);
      lookup.apply(ranges());
      if (lookup.found.kind.isBlob() && lookup.found.handle().number() == number) {
        return lookup.found.handle();
      }
    }
    return null;
  }
}
