package dev.tegula.internal.version;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.Visibility;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables and blob files of one keyspace, as one commit left them. Immutable.
 *
 * @param flushed every write to the keyspace up to this sequence number is in them
 */
public record Version(
    KeyOrder order,
    TreeReader tables,
    List<QuarantinedTable> quarantined,
    BlobFileSet blobs,
    TreeState state,
    long flushed) {
  public static final Version EMPTY =
      new Version(
          new KeyOrder(0, false, -1),
          TreeReader.EMPTY,
          List.of(),
          BlobFileSet.EMPTY,
          TreeState.empty(KeyspaceDefinition.ofDefault(false)),
          0);

  public Tree tree() {
    return state.tree();
  }

  public RangeTombstones ranges() {
    return state.ranges();
  }

  public GarbageCounts garbage() {
    return state.garbage();
  }

  /** Returns whether a run is in the tree or in quarantine. */
  boolean keeps(Run run) {
    return tables.contains(run)
        || quarantined.stream().anyMatch(each -> each.quarantine().run().equals(run));
  }

  /** Offers a get the newest version in any table, or throws if that may have been lost. */
  public void get(GetContext lookup) {
    tables.get(lookup);
    for (int i = 0; i < quarantined.size(); i++) {
      quarantined.get(i).get(lookup, state.hashed());
    }
  }

  /** Returns whether a quarantined table may have lost an older version of an entry's key. */
  public boolean mayHaveLostOlder(Entry entry) {
    return !quarantined.isEmpty()
        && state.quarantined().stream().anyMatch(each -> each.mayHoldOlder(entry));
  }

  /**
   * Returns true only if no reader needs an entry: a newer version in the tree hides it, or it is a
   * tombstone with nothing to hide.
   */
  public boolean isObsolete(Entry entry, Visibility visibility) {

    GetContext lookup =
        order.lookup(order.userKey(entry), visibility.endOf(visibility.stripeOf(entry.sequence)));
    try {
      tables.get(lookup);
      if (lookup.found.sequence > entry.sequence) {
        return true;
      }
      if (entry.kind != EntryKind.DELETE || entry.sequence > visibility.oldest()) {
        return false;
      }
      get(lookup.start(order, lookup.userKey, entry.sequence - 1));
      return !lookup.isFound() && lookup.operands.isEmpty();
    } catch (CorruptionException e) {
      return false;
    }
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
      get(lookup);
      lookup.apply(ranges());
      if (lookup.found.kind.isBlob() && lookup.found.handle().number() == number) {
        return lookup.found.handle();
      }
    }
    return null;
  }
}
