package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.StoreException;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.key.Operand;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.util.Diagnostics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Combines the merge operands of a flush or compaction with each other, and with the value beneath
 * them. It goes forwards.
 *
 * <p>Two versions are combined only if no snapshot, range tombstone or version outside the job lies
 * between them. If the merger is missing or fails, they pass unchanged.
 */
public final class FoldingCursor implements EntryCursor {
  /** Bounds the heap that one key's operands take. */
  private static final long MAX_BYTES = 32 << 20;

  private static final int OVERHEAD = 64;

  /** What the job knows of the versions that are not among its inputs. */
  public interface Outside {
    /** For a flush: every version outside the memtable is older than those in it. */
    Outside OLDER = (entry, after) -> after == 0;

    /**
     * Returns whether there may be a version of an entry's key that is older than it and newer than
     * {@code after}.
     */
    boolean mayHold(Entry entry, long after);
  }

  private final EntryCursor source;
  private final Visibility visibility;
  private final MergeOperator merger;
  private final Outside outside;
  private final @Nullable BlobValues blobs;

  /** Holds the key, and the sequence number of the oldest operand gathered. */
  private final Entry oldest = new Entry();

  private final Entry output = new Entry();

  /**
   * The operands gathered, newest first. Any that are left after folding are yielded one by one.
   */
  private final Deque<Operand> operands = new ArrayDeque<>();

  /** The entry that the source is at, if it has yet to be yielded. */
  private @Nullable Entry ahead;

  private boolean isAhead;
  private boolean warned;

  private FoldingCursor(
      EntryCursor source,
      Visibility visibility,
      MergeOperator merger,
      Outside outside,
      @Nullable BlobValues blobs) {
    this.source = source;
    this.visibility = visibility;
    this.merger = merger;
    this.outside = outside;
    this.blobs = blobs;
  }

  /**
   * Returns a cursor for a flush or a sample. It does not fold operands into a blob, and assumes
   * that any key may have older versions elsewhere.
   */
  public static EntryCursor of(EntryCursor source, Visibility visibility, MergeOperator merger) {
    return of(source, visibility, merger, Outside.OLDER, null);
  }

  static EntryCursor of(
      EntryCursor source,
      Visibility visibility,
      MergeOperator merger,
      Outside outside,
      @Nullable BlobValues blobs) {
    return merger.isAvailable()
        ? new FoldingCursor(source, visibility, merger, outside, blobs)
        : source;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    operands.clear();
    isAhead = false;
    return settle(source.seek(key));
  }

  @Override
  public @Nullable Entry next() {
    if (!operands.isEmpty()) {
      return emit(operands.remove(), true);
    }
    Entry entry = isAhead ? ahead : source.next();
    isAhead = false;
    return settle(entry);
  }

  private @Nullable Entry settle(@Nullable Entry entry) {
    return entry != null && entry.kind.isOperand() && entry.expiry() > visibility.now()
        ? fold(entry)
        : entry;
  }

  private Entry fold(Entry newest) {
    long expiry = newest.expiry();
    oldest.setKey(newest);
    Entry beneath = newest;
    boolean adjacent;
    long bytes = 0;
    do {
      operands.add(new Operand(beneath.sequence, beneath.copyValue(), expiry));
      oldest.sequence = beneath.sequence;
      bytes += OVERHEAD + beneath.valueLength;
      beneath = source.next();
      adjacent = beneath != null && isAdjacent(beneath);
    } while (beneath != null
        && adjacent
        && beneath.kind.isOperand()
        && continues(beneath, expiry)
        && bytes < MAX_BYTES);
    ahead = beneath;
    isAhead = true;

    Entry whole = null;
    if (beneath == null || beneath.compareKey(oldest) != 0) {
      whole = outside.mayHold(oldest, 0) ? null : tryFold(null, false);
    } else if (adjacent) {
      whole = continues(beneath, expiry) ? foldInto(beneath) : tryFold(null, false);
    }
    Entry folded = whole == null ? tryFold(null, true) : whole;
    return folded == null ? emit(operands.remove(), true) : folded;
  }

  private boolean isAdjacent(Entry older) {
    return older.compareKey(oldest) == 0
        && visibility.stripeOf(older.sequence) == visibility.stripeOf(oldest.sequence)
        && !outside.mayHold(oldest, older.sequence);
  }

  /** Returns whether the operands apply to a version, and do not start a new value. */
  private boolean continues(Entry older, long expiry) {
    return older.kind != EntryKind.DELETE
        && older.expiry() == expiry
        && !visibility.hides(older, oldest.sequence);
  }

  private @Nullable Entry foldInto(Entry base) {
    byte[] value =
        base.kind.isInline()
            ? base.copyValue()
            : base.kind.isBlob() && blobs != null ? blobs.read(base) : null;
    Entry folded = value == null ? null : tryFold(value, false);
    if (folded != null) {
      isAhead = false;
      if (blobs != null) {
        blobs.drop(base);
      }
    }
    return folded;
  }

  /**
   * Folds the gathered operands into one put or operand. If that fails, it keeps them and returns
   * null.
   */
  private @Nullable Entry tryFold(byte @Nullable [] base, boolean asOperand) {
    List<byte[]> parts = new ArrayList<>();
    Stream.ofNullable(base).forEach(parts::add);
    operands.descendingIterator().forEachRemaining(operand -> parts.add(operand.value()));
    try {
      Operand newest = operands.element();
      byte[] value = merger.fold(parts);
      if (value.length > Batch.MAX_VALUE) {
        return null;
      }
      operands.clear();
      return emit(new Operand(newest.sequence(), value, newest.expiry()), asOperand);
    } catch (StoreException e) {
      Diagnostics.log(
          warned ? DEBUG : WARNING,
          "Merge operands could not be combined, so they are kept as they are.",
          e);
      warned = true;
      return null;
    }
  }

  private Entry emit(Operand version, boolean asOperand) {
    output.setKey(oldest);
    output.sequence = version.sequence();
    return output.setValue(
        EntryKind.of(asOperand, version.expiry()), version.value(), version.expiry());
  }
}
