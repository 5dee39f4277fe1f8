package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.Visibility;
import org.jspecify.annotations.Nullable;

/** What is on storage, as one commit left it. */
public record Version(TreeReader levels, BlobFileSet values, ManifestState contents) {
  public static final Version EMPTY =
      new Version(TreeReader.EMPTY, BlobFileSet.EMPTY, ManifestState.empty(0));

  /** Returns the number of the last write that it includes. */
  public long flushed() {
    return contents.flushPoint().sequence();
  }

  /**
   * Returns the address under which some reader could find a value, or null if none can. Expiry is
   * left out of it, since the clock may be set back.
   */
  public @Nullable BlobHandle liveBlob(byte[] key, long number, Visibility visibility) {
    // If any reader sees a write, then the earliest that is not before it does.
    int first = number < BlobHandle.FIRST_SYNTHETIC ? visibility.stripeOf(number) : 0;
    int last = number < BlobHandle.FIRST_SYNTHETIC ? first : visibility.snapshots().length;
    for (int stripe = first; stripe <= last; stripe++) {
      GetContext lookup = visibility.order().lookup(key, visibility.endOf(stripe));
      levels.get(lookup);
      lookup.apply(contents.ranges());
      if (lookup.found.kind.isBlob() && lookup.found.handle().number() == number) {
        return lookup.found.handle();
      }
    }
    return null;
  }
}
