package dev.tegula.internal.compaction;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.Visibility;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Decides which entries of a merge some reader could still need. It must be shown every entry, in
 * order.
 *
 * <p>Of a key's versions in one {@linkplain Visibility#stripeOf stripe} only the newest can be
 * seen, and not even that if a later range tombstone in that stripe covers it. A merge operand
 * hides nothing. An entry that has expired becomes a tombstone. A tombstone in the oldest stripe
 * goes too, unless it may be hiding a version that is not part of this merge.
 */
public final class ObsoleteEntryFilter {
  /** What to do with an entry. */
  enum Verdict {
    DROP,
    KEEP_AS_NEWEST,
    KEEP_AS_OLDER
  }

  private final Visibility visibility;
  private final Predicate<Entry> hidesOutsider;
  private final Consumer<Entry> onBlobRemoved;
  private final Entry previous = new Entry();
  private int previousStripe = -1;
  private boolean keyKept;
  private boolean underOperand;
  private boolean reportsHidden;

  /**
   * Creates a filter.
   *
   * @param hidesOutsider whether a run outside the merge may hold an older version than a tombstone
   * @param onBlobRemoved called for each blob that is dropped because it has expired or is under a
   *     range tombstone. An overwritten blob was counted when the newer version was flushed
   */
  public ObsoleteEntryFilter(
      Visibility visibility, Predicate<Entry> hidesOutsider, Consumer<Entry> onBlobRemoved) {
    this.onBlobRemoved = onBlobRemoved;
    this.visibility = visibility;
    this.hidesOutsider = hidesOutsider;
  }

  /** Returns a filter that drops no tombstone unless a newer version hides it. */
  public static ObsoleteEntryFilter keepingTombstones(Visibility visibility) {
    return new ObsoleteEntryFilter(visibility, tombstone -> true, blob -> {});
  }

  /**
   * Sets whether expired and range-deleted blobs are reported even under a newer version. If that
   * version began as a merge operand, its flush did not count the blob as overwritten.
   */
  ObsoleteEntryFilter reportingAllBlobs(boolean all) {
    reportsHidden = all;
    return this;
  }

  /**
   * Returns whether an entry that a newer version replaces is a blob that may not have been counted
   * as dead. Operands that land on an expired or range-deleted blob become a put or a tombstone
   * without counting it.
   */
  static boolean mayBeUncountedBlob(Entry replaced, Visibility visibility) {
    return replaced.kind.isBlob()
        && (replaced.expiry() != EntryKind.NEVER
            || visibility.hides(
                replaced, visibility.endOf(visibility.stripeOf(replaced.sequence))));
  }

  /** Returns the sequence number up to which range tombstones are fully applied. */
  long swept() {
    return Math.min(visibility.oldest(), visibility.complete());
  }

  public boolean keeps(Entry entry) {
    return judge(entry) != Verdict.DROP;
  }

  Verdict judge(Entry entry) {
    int stripe = visibility.stripeOf(entry.sequence);
    boolean newest = previousStripe < 0 || entry.compareKey(previous) != 0;
    if (newest) {
      previous.setKey(entry);
      keyKept = false;
    }
    boolean replaced = !newest && stripe == previousStripe && !underOperand;
    if (replaced && !reportsHidden) {
      return Verdict.DROP;
    }
    previousStripe = stripe;
    boolean hidden = visibility.hides(entry, visibility.endOf(stripe));
    boolean expired = entry.expiry() <= visibility.now();
    // An old snapshot holds back the time, but a later operand may have found the value expired.
    boolean gone = hidden || expired || (replaced && entry.expiry() != EntryKind.NEVER);
    if (gone && (newest || reportsHidden) && entry.kind.isBlob()) {
      onBlobRemoved.accept(entry);
    }
    underOperand = entry.kind.isOperand() && !replaced && !hidden && !expired;
    if (hidden || replaced) {
      return Verdict.DROP;
    }
    if (expired) {
      entry.becomeTombstone();
    }
    if (entry.kind == EntryKind.DELETE && stripe == 0 && !hidesOutsider.test(entry)) {
      return Verdict.DROP;
    }
    Verdict verdict = keyKept ? Verdict.KEEP_AS_OLDER : Verdict.KEEP_AS_NEWEST;
    keyKept = true;
    return verdict;
  }
}
