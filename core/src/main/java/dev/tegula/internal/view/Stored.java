package dev.tegula.internal.view;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.manifest.Contents;
import dev.tegula.internal.tree.Layers;
import dev.tegula.internal.values.ValueSet;
import org.jspecify.annotations.Nullable;

/** What is on storage, as one commit left it. */
public record Stored(Layers layers, ValueSet values, Contents contents) {
  static final Stored EMPTY = new Stored(Layers.EMPTY, ValueSet.EMPTY, Contents.empty(0));

  /** Returns the number of the last write that it includes. */
  public long flushed() {
    return contents.progress().sequence();
  }

  /**
   * Returns the address under which some reader could find a value, or null if none can. Expiry is
   * left out of it, since the clock may be set back.
   */
  public @Nullable Address liveAddress(byte[] key, long number, Visibility visibility) {
    // If any reader sees a write, then the earliest that is not before it does.
    int first = number < Address.FIRST_TICKET ? visibility.stripeOf(number) : 0;
    int last = number < Address.FIRST_TICKET ? first : visibility.snapshots().length;
    for (int stripe = first; stripe <= last; stripe++) {
      Lookup lookup = visibility.order().lookup(key, visibility.endOf(stripe));
      layers.get(lookup);
      lookup.apply(contents.ranges());
      if (lookup.found.kind.isAddress() && lookup.found.address().number() == number) {
        return lookup.found.address();
      }
    }
    return null;
  }
}
