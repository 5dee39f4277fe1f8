package dev.tegula.internal.compaction;

import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.Kind;
import java.util.Arrays;
import java.util.function.Predicate;

/**
 * Decides which entries of a merge some reader could still need. It must be shown every entry, in
 * order.
 *
 * <p>Snapshots cut history into stripes, and of a key's versions in one stripe only the newest can
 * be seen. A tombstone in the oldest stripe goes too, unless it may be hiding a version that is not
 * part of this merge.
 */
public final class Sieve {
  /** What to do with an entry. */
  enum Verdict {
    DROP,
    KEEP_AS_NEWEST,
    KEEP_AS_OLDER
  }

  private final long[] snapshots;
  private final Predicate<Entry> hidesOutsider;
  private final Entry previous = new Entry();
  private int previousStripe = -1;

  /**
   * Creates a sieve.
   *
   * @param snapshots the sequence numbers of the open snapshots, ascending
   * @param hidesOutsider whether a run outside the merge may hold an older version than a tombstone
   */
  public Sieve(long[] snapshots, Predicate<Entry> hidesOutsider) {
    this.snapshots = snapshots;
    this.hidesOutsider = hidesOutsider;
  }

  /** Returns a sieve for which any tombstone may be hiding something. */
  public static Sieve keepingTombstones(long[] snapshots) {
    return new Sieve(snapshots, tombstone -> true);
  }

  public boolean keeps(Entry entry) {
    return judge(entry) != Verdict.DROP;
  }

  Verdict judge(Entry entry) {
    boolean newKey = previousStripe < 0 || entry.compareKey(previous) != 0;
    int found = Arrays.binarySearch(snapshots, entry.sequence);
    int stripe = found < 0 ? -found - 1 : found;
    if (newKey) {
      previous.setKey(entry);
    } else if (stripe == previousStripe) {
      return Verdict.DROP;
    }
    previousStripe = stripe;
    if (entry.kind == Kind.DELETE && stripe == 0 && !hidesOutsider.test(entry)) {
      return Verdict.DROP;
    }
    return newKey ? Verdict.KEEP_AS_NEWEST : Verdict.KEEP_AS_OLDER;
  }
}
