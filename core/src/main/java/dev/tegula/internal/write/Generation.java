package dev.tegula.internal.write;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import dev.tegula.StoreException;
import dev.tegula.internal.blob.WalBlobs;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.keyspace.SealedGeneration;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.memtable.RunningTotals;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.ObjectPool;
import dev.tegula.internal.version.KeyspaceDefinition;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The active memtables: one for each keyspace that has been written since the current WAL segment
 * began. It sends each write of a batch to its keyspace's memtable, and belongs to the holder of
 * the commit lock.
 */
final class Generation implements Batch.Visitor {
  /** Gives a keyspace's first write to this generation a memtable. */
  interface MemtableSource {
    MemtableHandle create(LsmTree tree);
  }

  /** A memtable, and its figures as they were last added to the totals. */
  private static final class Member implements RunningTotals.Source {
    final LsmTree tree;
    final MemtableHandle handle;
    final Memtable memtable;
    long batch;
    int staged;
    long size;
    long memory;
    long separated;
    long sortAt = KEYS_PER_SORT;

    Member(LsmTree tree, MemtableHandle handle) {
      this.tree = tree;
      this.handle = handle;
      this.memtable = handle.memtable();
    }

    @Override
    public MergeOperator merger() {
      return tree.readStates.merger();
    }

    @Override
    public byte @Nullable [] valueAt(byte[] key, long sequence, long expiry) {
      try {
        ReadPath.ExpiringValue found = tree.reads.valueAt(key, sequence);
        return found.expiry() == expiry ? found.value() : null;
      } catch (StoreException e) {
        return null; // The write is logged and cannot fail. A read of the key reports this.
      }
    }
  }

  /** Once a keyspace has been scanned, a sort is requested after each so many new keys. */
  private static final int KEYS_PER_SORT = 1 << 10;

  private static final byte[] NOTHING = {};

  /** Its WAL segment. */
  final WalBlobs blobs;

  final long firstSequence;
  private final Keyspaces keyspaces;
  private final MemtableSource source;
  private final Map<Integer, Member> members = new LinkedHashMap<>();
  private final Decoder writes = new Decoder(NOTHING, 0, 0);

  /**
   * The first {@code stagedCount} are the members that the batch being staged writes to. Storing a
   * reference in an old object costs a put several percent, so this and {@code last} are written
   * only when they change.
   */
  private Member[] staged = new Member[1];

  private int stagedCount;
  private @Nullable Member last;

  /** Whether {@code last} has been looked up for the current keyspace of the batch. */
  private boolean selected;

  private int keyspace;
  private long batches;
  private long batchSequence;
  private long sequence;
  private boolean separates;
  private boolean replaying;

  private long size;
  private long memory;

  private long separated;
  private boolean anyFull;

  Generation(WalBlobs blobs, long firstSequence, Keyspaces keyspaces, MemtableSource source) {
    this.blobs = blobs;
    this.firstSequence = firstSequence;
    this.keyspaces = keyspaces;
    this.source = source;
  }

  /**
   * Copies a batch in, invisible to readers until {@link #link}.
   *
   * @param maySeparate whether large values can stay in the WAL
   * @param recovered whether writes to a dropped keyspace are skipped, and not refused
   */
  void stage(Batch batch, long first, boolean maySeparate, boolean recovered) {
    stagedCount = 0;
    batches++;
    batchSequence = first;
    sequence = first;
    separates = maySeparate;
    replaying = recovered;
    keyspace(KeyspaceDefinition.DEFAULT_ID);
    writes.reset(batch.encoded().array(), batch.encoded().size());
    Batch.forEach(writes, this);
    if (writes.array().length > ObjectPool.MAX_BYTES) {
      writes.reset(NOTHING, 0);
    }
    for (int i = 0; i < stagedCount; i++) {
      Member member = staged[i];
      member.staged = member.memtable.endBatch();
      account(member);
    }
  }

  @Override
  public void keyspace(int id) {
    keyspace = id;
    selected = false;
  }

  @Override
  public void visit(EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
    if (!selected) {
      select();
    }
    Member member = last;
    if (member != null) {
      member.memtable.stage(sequence, kind, bytes, keyAt, keyLength, valueLength);
    }
    sequence++;
  }

  private void select() {
    if (last == null || last.tree.id != keyspace) {
      Member known = members.get(keyspace);
      last = known == null ? join() : known;
    }
    if (last != null && last.batch != batches) {
      beginBatch(last);
    }
    selected = true;
  }

  private void beginBatch(Member member) {
    member.batch = batches;
    if (member.memtable.keys() >= member.sortAt && member.tree.readStates.scanned) {
      member.sortAt = member.memtable.keys() + KEYS_PER_SORT;
      member.tree.requestSort();
    }
    if (member.tree.readStates.logsWrites) {
      member.memtable.logWrites();
    }
    member.memtable.beginBatch(
        batchSequence, separates ? member.tree.threshold() : Memtable.NO_THRESHOLD);
    if (stagedCount == staged.length) {
      staged = Arrays.copyOf(staged, 2 * stagedCount);
    }
    if (staged[stagedCount] != member) {
      staged[stagedCount] = member;
    }
    stagedCount++;
  }

  /**
   * A generation is sealed before one of its keyspaces is dropped, so only a new member can be
   * gone.
   */
  private @Nullable Member join() {
    LsmTree tree = keyspaces.withId(keyspace);
    if (tree == null || tree.isDropped()) {
      checkArgument(keyspaces.wasCreated(keyspace), "a write is to an unknown keyspace");
      if (!replaying) {
        throw ClosedErrors.writtenKeyspace();
      }
      return null;
    }
    Member member = new Member(tree, source.create(tree));
    member.memtable.keepTotals(member);
    members.put(keyspace, member);
    tree.readStates.add(member.handle);
    return member;
  }

  private void account(Member member) {
    Memtable memtable = member.memtable;
    long newSize = memtable.size();
    size += newSize - member.size;
    member.size = newSize;
    long newMemory = memtable.memory();
    memory += newMemory - member.memory;
    member.memory = newMemory;
    separated += memtable.separatedBytes() - member.separated;
    member.separated = memtable.separatedBytes();
  }

  /** Makes the staged batch reachable, now that its offset in the WAL segment is known. */
  void link(long offset) {
    for (int i = 0; i < stagedCount; i++) {
      Member member = staged[i];
      member.memtable.link(member.staged, offset);
      anyFull |= member.memtable.isFull();
    }
  }

  boolean isEmpty() {
    return members.isEmpty();
  }

  boolean isFull(long capacity) {
    return anyFull || size >= capacity;
  }

  boolean has(LsmTree tree) {
    return members.containsKey(tree.id);
  }

  int memtables() {
    return members.size();
  }

  long size() {
    return size;
  }

  long memory() {
    return memory;
  }

  /** Returns the size of the writes whose values stayed in the WAL. */
  long separatedBytes() {
    return separated;
  }

  /** Returns whether compaction is behind in a keyspace that these memtables would add to. */
  boolean stallsWrites() {
    return members.values().stream().anyMatch(member -> member.tree.stallsWrites());
  }

  /** Returns the highest debt of those keyspaces. */
  double debt() {
    return members.values().stream().mapToDouble(member -> member.tree.debt()).reduce(0, Math::max);
  }

  /** Returns the smallest segment that any of them asks for. */
  OptionalLong segmentBytes() {
    return members.values().stream().mapToLong(member -> member.tree.segmentBytes()).min();
  }

  Map<Integer, Long> sizes() {
    return Map.copyOf(Maps.transformValues(members, member -> member.size));
  }

  /** Returns the memtables for flushing. No more may be staged afterwards. */
  List<SealedGeneration.Member> seal() {

    return members.values().stream()
        .map(member -> new SealedGeneration.Member(member.tree, member.handle, member.separated))
        .toList();
  }
}
