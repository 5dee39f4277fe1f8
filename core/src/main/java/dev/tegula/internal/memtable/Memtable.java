package dev.tegula.internal.memtable;

import static java.util.Objects.requireNonNull;

import dev.tegula.StoreException;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.spi.Key;
import dev.tegula.spi.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Recent writes, in direct memory that is allocated as it fills.
 *
 * <p>One thread writes at a time, in two steps. {@link #stage} copies a batch in, invisible to
 * readers. It is the step that can run out of memory, so it comes before the WAL append. {@link
 * #link} makes the copies reachable, and cannot fail. Gets take no lock, and ignore versions above
 * their sequence number.
 *
 * <p>Keeping keys in order would be most of the cost of a put. So the writer only hashes them.
 * Whoever needs the order adds the newest keys to its {@link SortedKeys}, under the monitor, which
 * the writer never takes.
 *
 * <p>The owner must not close a memtable while anyone can still read it.
 */
public final class Memtable implements AutoCloseable {
  /** The threshold that no value reaches. */
  public static final int NO_THRESHOLD = Integer.MAX_VALUE;

  /** Bounds the cost of a range tombstone, since adding one copies the whole set. */
  private static final int MAX_RANGES = 1024;

  private final long capacity;
  private final KeyOrder order;
  private final IntFunction<DirectMemory> allocator;
  private final KeyNodes nodes;
  private final VersionChains versions;
  private final WriteLog log = new WriteLog();
  private final Stager stager = new Stager();

  /** The key count in the high 32 bits, and the node that was added last in the low 32. */
  private final AtomicLong keys = new AtomicLong();

  private long likelySize;
  private long overwrites;
  private @Nullable RunningTotals totals;
  private volatile @Nullable HashIndex index;
  private volatile SortedKeys sorted = SortedKeys.EMPTY;
  private volatile RangeTombstones ranges = RangeTombstones.EMPTY;
  private RangeTombstones stagedRanges = RangeTombstones.EMPTY;

  /** Allocates nothing yet. It is full at {@code capacity}. */
  public Memtable(long capacity, KeyOrder order) {
    this(capacity, order, DirectMemory::new);
  }

  public Memtable(long capacity, KeyOrder order, IntFunction<DirectMemory> allocator) {
    this.allocator = allocator;
    this.nodes = new KeyNodes(new Arena(allocator));
    this.versions = new VersionChains(new Arena(allocator));
    this.likelySize = capacity;
    this.capacity = capacity;
    this.order = order;
  }

  /**
   * Sizes the hash index for a memtable smaller than its capacity. The writer must call this before
   * the first batch.
   */
  public void expect(long size) {
    likelySize = Math.min(capacity, size);
  }

  /** Turns on {@link RunningTotals} for hot counters. Only the writer may call this. */
  public void keepTotals(RunningTotals.Source source) {
    totals = new RunningTotals(source, order, nodes, versions);
  }

  /**
   * Copies a batch in, numbering its writes from {@code sequence}, and returns the argument for
   * {@link #link}. For a value that reaches the threshold it keeps only a blob handle.
   */
  public int stage(Batch batch, long sequence, int threshold) {
    long[] next = {sequence};
    beginBatch(sequence, threshold);
    batch.forEach(
        (kind, bytes, keyAt, keyLength, valueLength) ->
            stage(next[0]++, kind, bytes, keyAt, keyLength, valueLength));
    return endBatch();
  }

  /** Prefetches the hash bucket that a write to a key will touch. Any reader may call it. */
  public void prefetch(byte[] key) {
    HashIndex hashed = index;
    if (hashed != null) {
      hashed.prefetch((int) order.hash(key, 0, key.length));
    }
  }

  /** Begins to stage this memtable's part of a batch, whose first write has the given number. */
  public void beginBatch(long firstSequence, int threshold) {
    stager.begin(firstSequence, threshold);
  }

  public void stage(
      long sequence, EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
    stager.add(sequence, kind, bytes, keyAt, keyLength, valueLength);
  }

  /** Ends the staging of a batch, and returns the argument for {@link #link}. */
  public int endBatch() {
    HashIndex before = index;
    HashIndex after =
        before == null
            ? new HashIndex(nodes, null, likelySize, stager.count, allocator)
            : before.withRoomFor(stager.count, capacity, allocator);
    if (after != before) {
      index = after;
    }
    log.reserve(stager.firstSequence, stager.count);
    RangeTombstones next = stager.ranges.isEmpty() ? ranges : ranges.with(stager.ranges);
    if (stagedRanges != next) {
      stagedRanges = next;
    }
    return stager.first;
  }

  /** Makes a staged batch reachable, now that its offset in the WAL segment is known. */
  public void link(int staged, long offset) {
    HashIndex hashed = requireNonNull(index);
    if (ranges != stagedRanges) {
      ranges = stagedRanges;
    }
    int node = staged;
    while (node != 0) {
      int following = nodes.arena.follow(node, KeyNodes.CHAIN);
      int version = nodes.arena.follow(node, KeyNodes.VERSIONS);
      versions.rebase(version, offset);
      int holder = hashed.insert(node);
      log.add(versions.sequence(version), holder);
      if (holder == node) {
        long before = keys.getPlain();
        nodes.arena.prepare(node, KeyNodes.EARLIER, (int) before);
        keys.setRelease(((before >>> 32) + 1) << 32 | Integer.toUnsignedLong(node));

      } else {
        if (totals != null && versions.kind(version).isOperand()) {
          totals.fold(holder, version, ranges);
        }
        versions.push(nodes.arena, holder, version);
        overwrites++;
      }
      node = following;
    }
  }

  /** Returns how many keys the next cursor would have to sort. */
  public long unsortedKeys() {
    int known = sorted.size();
    return keys() - known;
  }

  /** Sorts the keys that have been linked so far. */
  public synchronized void sort() {
    long now = keys.get();
    int added = (int) (now >>> 32) - sorted.size();
    if (added > 0) {
      sorted = sorted.with(nodes, (int) now, added);
    }
  }

  /** Loads the classes that a memtable needs, which takes a new JVM tens of milliseconds. */
  public static void loadClasses(KeyOrder order) {
    Batch batch = new Batch();
    batch.add(new byte[1], new byte[1]);
    try (Memtable memtable = new Memtable(1 << 10, order)) {
      memtable.link(memtable.stage(batch, 1, NO_THRESHOLD), 0);
    } catch (StoreException noMemory) {
      // The first write will report the lack of memory, and reads may not need any.
    }
  }

  private EntryCursor cursor(Direction direction, long sequence, MemtableCursor.Wanted wanted) {
    if (unsortedKeys() > 0) {
      sort();
    }
    List<EntryCursor> cursors = new ArrayList<>();
    for (KeyTree tree : sorted.trees()) {
      NodeCursor inOrder = new NodeCursor(tree, direction, nodes, versions);
      cursors.add(new MemtableCursor(inOrder, direction, nodes, versions, log, sequence, wanted));
    }
    return MergingCursor.of(cursors, direction);
  }

  public void get(GetContext lookup) {
    HashIndex hashed = index;
    int node = hashed == null ? 0 : hashed.find(lookup.key, (int) lookup.hash);
    if (node != 0) {
      int version = versions.visible(nodes.arena.follow(node, KeyNodes.VERSIONS), lookup.visible);
      while (version != 0 && versions.offer(version, lookup)) {
        version = versions.older(version);
      }
    }
  }

  /** Returns the first and last keys, if there are any. All writes must have finished. */
  public Optional<Span> span() {
    Entry first = versionsAt(Long.MAX_VALUE, Direction.FORWARD).seek(null);
    Entry last = versionsAt(Long.MAX_VALUE, Direction.REVERSE).seek(null);
    return first == null || last == null
        ? Optional.empty()
        : Optional.of(new Span(Key.of(first.copyKey()), Key.of(last.copyKey())));
  }

  public EntryCursor allVersions() {
    return cursor(Direction.FORWARD, Long.MAX_VALUE, MemtableCursor.Wanted.ALL);
  }

  /**
   * Returns a cursor over the newest put or tombstone of each key as of a published sequence
   * number.
   */
  public EntryCursor basesAt(long sequence) {
    return cursor(Direction.FORWARD, sequence, MemtableCursor.Wanted.BASE);
  }

  /** Returns a cursor over the newest version of each key as of a published sequence number. */
  public EntryCursor versionsAt(long sequence, Direction direction) {
    return cursor(direction, sequence, MemtableCursor.Wanted.NEWEST);
  }

  /** Starts to note which key each write is to, for {@link #forEachKeyAfter}. */
  public void logWrites() {
    log.want();
  }

  /**
   * Visits the key of each write after {@code sequence}, up to and including {@code last}. Unless
   * the caller is the writer, {@code last} must be published. Returns false, and visits nothing, if
   * those writes were not logged or there are more than {@code limit}.
   */
  public boolean forEachKeyAfter(long sequence, long last, long limit, Consumer<Entry> visitor) {
    Entry entry = new Entry();
    return log.forEach(
        sequence + 1,
        last,
        limit,
        node -> {
          nodes.readKey(node, entry);
          visitor.accept(entry);
        });
  }

  /** Returns whether nothing was ever staged. */
  public boolean isEmpty() {
    return index == null;
  }

  /**
   * Returns whether the next batch should go to another memtable. Only the writer may call this.
   */
  public boolean isFull() {
    return size() >= capacity || ranges.list().size() >= MAX_RANGES;
  }

  /** Returns the sequence number of the last write, or zero. */
  public long lastSequence() {
    return Math.max(log.newest(), ranges.newest());
  }

  /** Visits the newest version of a sample of the keys, each with its sampling weight. */
  public void sample(int buckets, ObjIntConsumer<Entry> visitor) {
    HashIndex hashed = index;
    Entry entry = new Entry();
    if (hashed != null) {
      hashed.sample(
          buckets,
          (node, weight) -> {
            nodes.readKey(node, entry);
            versions.read(nodes.arena.follow(node, KeyNodes.VERSIONS), entry);
            visitor.accept(entry, weight);
          });
    }
  }

  /**
   * Returns the size of the staged writes whose values are blobs in the WAL. Threads other than the
   * writer may get a stale value.
   */
  public long separatedBytes() {
    return stager.separatedBytes;
  }

  public RangeTombstones ranges() {
    return ranges;
  }

  /**
   * Returns the bytes in use. Threads other than the writer may get a stale value, here and from
   * the statistics below.
   */
  public long size() {
    return nodes.arena.used() + versions.arena.used() + stager.rangeBytes;
  }

  /** Estimates how many of the bytes in use belong to the newest version of a key. */
  public long newestBytes() {
    return (long) ((double) size() * keys() / Math.max(1, keys() + overwrites));
  }

  public long keys() {
    return keys.get() >>> 32;
  }

  public long tombstones() {
    return stager.tombstones;
  }

  public long operands() {
    return stager.operands;
  }

  public int largestValue() {
    return stager.largestValue;
  }

  public long firstExpiry() {
    return stager.firstExpiry;
  }

  public long memory() {
    HashIndex hashed = index;
    return nodes.arena.taken() + versions.arena.taken() + (hashed == null ? 0 : hashed.bytes());
  }

  @Override
  public void close() {
    nodes.close();
    versions.close();
    HashIndex hashed = index;
    if (hashed != null) {
      hashed.close();
    }
  }

  /** Gives each write a node and a version, and chains the nodes in the order of the batch. */
  private final class Stager {

    private long firstSequence;
    private int count;
    private int threshold;
    private long separatedBytes;
    private final List<RangeTombstone> ranges = new ArrayList<>();
    private long rangeBytes;
    private long tombstones;
    private long operands;
    private int largestValue;
    private long firstExpiry = EntryKind.NEVER;
    private int first;
    private int last;

    void begin(long batchSequence, int valueThreshold) {
      threshold = valueThreshold;
      firstSequence = batchSequence;
      first = 0;
      count = 0;
      ranges.clear();
    }

    void add(
        long sequence, EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
      int valueAt = keyAt + keyLength;
      if (kind == EntryKind.DELETE_RANGE) {
        ranges.add(
            new RangeTombstone(
                Arrays.copyOfRange(bytes, keyAt, valueAt),
                Arrays.copyOfRange(bytes, valueAt, valueAt + valueLength),
                sequence));
        rangeBytes += keyLength + valueLength;
        return;
      }
      int hash = (int) order.hash(bytes, keyAt, valueAt);
      HashIndex hashed = index;
      if (hashed != null) {
        hashed.prefetch(hash);
      }
      int size = valueLength - kind.suffix();
      count++;
      largestValue = Math.max(largestValue, size);
      if (kind == EntryKind.DELETE) {
        tombstones++;
      } else if (kind.isOperand()) {
        operands++;
      }
      if (kind.suffix() > 0) {
        firstExpiry = Math.min(firstExpiry, Bytes.getLong(bytes, valueAt + size));
      }
      int version;
      if (size >= threshold && kind.isInline()) {
        version = versions.createBlobHandle(sequence, kind, bytes, keyAt, valueAt, size);
        separatedBytes += BlobHandle.SIZE + keyLength + valueLength;
      } else {
        version = versions.create(sequence, kind, bytes, valueAt, valueLength);
      }
      int node = nodes.create(order.prefix() + keyLength, hash, version);
      nodes.setKey(node, order, bytes, keyAt, valueAt);
      if (first == 0) {
        first = node;
      } else {
        nodes.arena.prepare(last, KeyNodes.CHAIN, node);
      }
      last = node;
    }
  }
}
