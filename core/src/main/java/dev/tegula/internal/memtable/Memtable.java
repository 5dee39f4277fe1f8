package dev.tegula.internal.memtable;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.entry.Kind;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.format.Checksum;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Recent writes, in direct memory that is taken as it fills.
 *
 * <p>One thread writes at a time, in two steps. {@link #stage} copies a batch in, unseen. It is the
 * step that can run out of memory, so it comes before the log. {@link #link} makes the copies
 * reachable, and cannot fail. Gets take no lock, and ignore versions later than the sequence number
 * that they bring.
 *
 * <p>Keeping keys in order would be most of the cost of a put. So they are only hashed, and sorted
 * when a cursor needs them, under the monitor, until the writer is told to {@link #keepSorted}.
 *
 * <p>The owner must not close a memtable while anyone can still read it.
 */
public final class Memtable implements AutoCloseable {
  /** The threshold that no value reaches. */
  public static final int NO_THRESHOLD = Integer.MAX_VALUE;

  private final long capacity;
  private final KeyOrder order;
  private final Nodes nodes = new Nodes();
  private final Versions versions = new Versions();
  private final Stager stager = new Stager();

  /** The number of keys, above the node of the last that was added. */
  private final AtomicLong keys = new AtomicLong();

  private volatile @Nullable HashIndex index;
  private volatile @Nullable SkipList list;
  private @Nullable SortedNodes sorted;

  /** Creates a memtable that counts as full at the given size, and holds no memory yet. */
  public Memtable(long capacity, KeyOrder order) {
    this.capacity = capacity;
    this.order = order;
  }

  /**
   * Copies a batch in, numbering its writes from {@code sequence}, and returns what to link. Of a
   * value that reaches the threshold it keeps only the address.
   */
  public int stage(Batch batch, long sequence, int threshold) {
    if (index == null) {
      index = new HashIndex(nodes, capacity, batch.count());
    }
    return stager.stage(batch, sequence, threshold);
  }

  /** Makes a staged batch reachable, now that its offset in the log is known. */
  public void link(int staged, long offset) {
    HashIndex hashed = requireNonNull(index);
    SkipList ordered = list;
    int node = staged;
    while (node != 0) {
      int following = nodes.arena.follow(node, Nodes.CHAIN);
      int version = nodes.arena.follow(node, Nodes.VERSIONS);
      versions.rebase(version, offset);
      int holder = hashed.insert(node);
      if (holder == node) {
        long before = keys.getPlain();
        nodes.arena.prepare(node, Nodes.EARLIER, (int) before);
        keys.setRelease(((before >>> 32) + 1) << 32 | Integer.toUnsignedLong(node));
        if (ordered != null) {
          ordered.insert(node);
        }
      } else {
        versions.push(nodes.arena, holder, version);
      }
      node = following;
    }
  }

  /** Keeps the keys in order from now on, so that cursors need not sort them. For the writer. */
  public void keepSorted() {
    if (list == null) {
      list = new SkipList(nodes, sorted());
      synchronized (this) {
        sorted = null;
      }
    }
  }

  private synchronized SortedNodes sorted() {
    long now = keys.get();
    if (sorted == null || sorted.newest != (int) now) {
      sorted = new SortedNodes(nodes, (int) now, (int) (now >>> 32));
    }
    return sorted;
  }

  private NodeCursor keys(Direction direction) {
    SkipList ordered = list;
    return ordered == null ? sorted().cursor(direction) : ordered.cursor(direction);
  }

  /** Offers the lookup the newest version that it may see. */
  public void get(Lookup lookup) {
    HashIndex hashed = index;
    int node = hashed == null ? 0 : hashed.find(lookup.key, (int) lookup.hash);
    if (node != 0) {
      int version = versions.visible(nodes.arena.follow(node, Nodes.VERSIONS), lookup.visible);
      if (version != 0) {
        versions.offer(version, lookup);
      }
    }
  }

  /** Returns a cursor over every version. */
  public EntryCursor allVersions() {
    return new MemtableCursor(keys(Direction.FORWARD), nodes, versions, Long.MAX_VALUE, true);
  }

  /** Returns a cursor over the newest version of each key as of a published sequence number. */
  public EntryCursor versionsAt(long sequence, Direction direction) {
    return new MemtableCursor(keys(direction), nodes, versions, sequence, false);
  }

  /** Returns whether nothing was ever staged. */
  public boolean isEmpty() {
    return index == null;
  }

  /** Returns whether a batch should go to another memtable. For the writer. */
  public boolean isFullFor(Batch batch) {
    HashIndex hashed = index;
    return hashed != null
        && (nodes.arena.used() + versions.arena.used() >= capacity
            || !hashed.suits((keys.getPlain() >>> 32) + batch.count()));
  }

  /** Returns the size of the staged writes whose values stay in the log. For the writer. */
  public long separatedBytes() {
    return stager.separatedBytes;
  }

  /** Returns the direct memory held. */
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
  private final class Stager implements Batch.Visitor {
    /** Heights decide when a memtable is full, so a fixed seed keeps histories repeatable. */
    private final SplittableRandom random = new SplittableRandom(1);

    private long sequence;
    private int threshold;
    private long separatedBytes;
    private int first;
    private int last;

    int stage(Batch batch, long firstSequence, int valueThreshold) {
      threshold = valueThreshold;
      sequence = firstSequence;
      first = 0;
      batch.forEach(this);
      return first;
    }

    @Override
    public void visit(Kind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
      int valueAt = keyAt + keyLength;
      int version;
      if (kind == Kind.PUT && valueLength >= threshold) {
        version =
            versions.create(
                sequence++,
                new Address(keyAt, valueLength, Checksum.of(bytes, valueAt, valueLength)));
        separatedBytes += Address.SIZE + keyLength + valueLength;
      } else {
        version = versions.create(sequence++, kind, bytes, valueAt, valueLength);
      }
      int hash = (int) order.hash(bytes, keyAt, valueAt);
      int node =
          nodes.create(
              order.prefix() + keyLength, hash, SkipList.height(random.nextInt()), version);
      nodes.setKey(node, order, bytes, keyAt, valueAt);
      if (first == 0) {
        first = node;
      } else {
        nodes.arena.prepare(last, Nodes.CHAIN, node);
      }
      last = node;
    }
  }
}
