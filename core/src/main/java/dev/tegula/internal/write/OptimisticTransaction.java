package dev.tegula.internal.write;

import static java.util.Objects.requireNonNull;

import dev.tegula.Durability;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.PendingWrites;
import dev.tegula.internal.read.ReadSet;
import dev.tegula.internal.read.ReadView;
import dev.tegula.internal.read.ScanCursor;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.read.Validity;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.version.KeyspaceDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's snapshot, reads and writes. One thread at a time.
 *
 * <p>It commits only if nothing that it read has been written since its snapshot. It then could
 * have run whole at the moment of its commit, so the order of commits is a serial order.
 */
public final class OptimisticTransaction {
  /**
   * How often validation may be overtaken by a flush or by many writes before that counts as a
   * conflict.
   */
  private static final int VALIDATIONS = 8;

  /** Other writers wait during the later half of those, for at most this long each. */
  private static final long TURN = Duration.ofSeconds(1).toNanos();

  private final CommitPipeline pipeline;
  private final Snapshots snapshots;
  private final Snapshots.Hold snapshot;
  private final Batch batch = new Batch();
  private final Map<LsmTree, ReadView> views = new HashMap<>(4);
  private final List<ReadSet> readSets = new ArrayList<>(2);
  private final List<ScanCursor> cursors = new ArrayList<>(0);

  public OptimisticTransaction(CommitPipeline pipeline, Snapshots snapshots) {
    this.pipeline = pipeline;
    this.snapshots = snapshots;
    this.snapshot = snapshots.take();
  }

  public ReadView viewOf(LsmTree tree) {
    requireOpen();
    ReadView view = views.get(tree);
    if (view == null) {
      ReadSet reads = new ReadSet(tree.readStates, snapshot);
      view = new ReadView(snapshot, new PendingWrites(tree.order()), reads);
      readSets.add(reads);
      views.put(tree, view);
    }
    return view;
  }

  public void requireOpen() {
    if (snapshot.isReleased()) {
      throw ClosedErrors.transaction();
    }
  }

  /**
   * Leaves what has been read so far out of validation. Tests use it to show that their checks
   * would notice.
   */
  public void forgetReads() {
    readSets.clear();
  }

  /** Returns its writes so far. */
  public Batch batch() {
    return batch;
  }

  /**
   * Has a cursor closed with the transaction, which is when it reports the last keys that it went
   * over.
   */
  public void own(ScanCursor cursor) {
    if (Integer.bitCount(cursors.size()) == 1) {
      cursors.removeIf(ScanCursor::isClosed);
    }
    cursors.add(cursor);
  }

  /**
   * Puts a value, or deletes the key if it is null. A negative expiry is a time to live, which
   * starts at the commit.
   */
  public void write(LsmTree tree, byte[] key, byte @Nullable [] value, long expiry) {
    writesTo(tree)
        .add(
            value == null ? EntryKind.DELETE : EntryKind.of(false, expiry),
            key.clone(),
            value == null ? new byte[0] : value.clone(),
            PendingWrites.provisional(expiry));
    batch.add(key, value, expiry);
  }

  /** Writes a merge operand, whose expiry is as for {@link Batch#addOperand}. */
  public void merge(LsmTree tree, byte[] key, byte[] operand, long expiry) {
    tree.readStates.merger().checkOperand(operand.length);
    long ifNew = PendingWrites.provisional(expiry);
    writesTo(tree).add(EntryKind.of(true, ifNew), key.clone(), operand.clone(), ifNew);
    batch.addOperand(key, operand, expiry);
  }

  /** Deletes a range that is not empty. A null end is unbounded. */
  public void deleteRange(LsmTree tree, byte[] from, byte @Nullable [] to) {
    writesTo(tree)
        .add(EntryKind.DELETE_RANGE, from, to == null ? new byte[0] : to, EntryKind.NEVER);
    batch.addRange(from, to);
  }

  private PendingWrites writesTo(LsmTree tree) {
    tree.requirePresent();
    PendingWrites writes = requireNonNull(viewOf(tree).writes());
    batch.use(tree.id == KeyspaceDefinition.DEFAULT_ID ? Batch.UNQUALIFIED : tree.id);
    return writes;
  }

  /**
   * Commits unless there is a conflict, and returns whether it did. Either way the transaction
   * ends.
   */
  public boolean tryCommit(Durability durability) {
    requireOpen();
    pipeline.refuseReentry();
    try {
      cursors.forEach(ScanCursor::close);
      Validity validity = batch.count() == 0 ? Validity.VALID : writeIfValid(durability);
      for (int tries = 1; validity == Validity.UNKNOWN && tries < VALIDATIONS; tries++) {
        Supplier<Validity> attempt =
            () -> isValidSoFar() ? writeIfValid(durability) : Validity.CHANGED;
        validity =
            tries < VALIDATIONS / 2 ? attempt.get() : pipeline.priority.during(TURN, attempt);
      }
      return validity == Validity.VALID;
    } finally {
      close();
    }
  }

  private Validity writeIfValid(Durability durability) {
    return pipeline.writeIf(
        this::checkMemtables,
        batch.resolve(snapshots.clock, KeyspaceDefinition.DEFAULT_ID),
        durability);
  }

  private boolean isValidSoFar() {
    long visible = snapshots.visible();
    return readSets.stream().allMatch(reads -> reads.isValidUpTo(visible));
  }

  private Validity checkMemtables() {
    Validity validity = Validity.VALID;
    for (int i = 0; validity == Validity.VALID && i < readSets.size(); i++) {
      validity = readSets.get(i).checkMemtables(snapshots.clock);
    }
    return validity;
  }

  /** Ends the transaction. A second call does nothing. */
  public void close() {
    try {
      cursors.forEach(ScanCursor::close);
    } finally {
      snapshot.release();
    }
  }
}
