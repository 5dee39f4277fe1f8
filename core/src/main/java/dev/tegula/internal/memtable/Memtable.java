package dev.tegula.internal.memtable;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.bytes.KeyHash;
import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Kind;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.format.Checksum;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Recent writes, sorted and hashed, in direct memory that is taken as it fills.
 *
 * <p>A batch goes in by two steps. {@link #stage} copies it in, unseen. It is the step that can run
 * out of memory, so it comes before the log, and one thread does it at a time. {@link #link} makes
 * the copies reachable. It has all the cache misses and cannot fail, and any number of threads do
 * it at once. Readers take no lock, and ignore versions later than the sequence number that they
 * bring.
 *
 * <p>The owner must not close a memtable while anyone can still read it.
 */
public final class Memtable implements AutoCloseable {
  /** The threshold that no value reaches. */
  public static final int NO_THRESHOLD = Integer.MAX_VALUE;

  private final long capacity;
  private final Nodes nodes = new Nodes();
  private final Versions versions = new Versions();
  private final Stager stager = new Stager();

  /** Set once, by the first batch, the list before the index. */
  private volatile @Nullable SkipList list;

  private volatile @Nullable HashIndex index;

  /** Whether an error, such as a stack overflow, has left a batch half linked. */
  private volatile boolean torn;

  /** Creates a memtable that counts as full at the given size, and holds no memory yet. */
  public Memtable(long capacity) {
    this.capacity = capacity;
  }

  /**
   * Copies a batch in, numbering its writes from {@code sequence}, and returns what to link. Of a
   * value that reaches the threshold it keeps only the address.
   */
  public int stage(Batch batch, long sequence, int threshold) {
    if (index == null) {
      SkipList sorted = new SkipList(nodes);
      list = sorted;
      index = new HashIndex(nodes, sorted, capacity);
    }
    return stager.stage(batch, sequence, threshold);
  }

  /** Makes a staged batch reachable, now that its offset in the log is known. */
  public void link(int staged, long offset) {
    try {
      linkAll(staged, offset);
    } catch (Error e) {
      torn = true;
      throw e;
    }
  }

  private void linkAll(int staged, long offset) {
    SkipList sorted = requireNonNull(list);
    HashIndex hashed = requireNonNull(index);
    int node = staged;
    while (node != 0) {
      int following = nodes.arena.follow(node, Nodes.CHAIN);
      int version = nodes.arena.follow(node, Nodes.VERSIONS);
      versions.rebase(version, offset);
      int holder = hashed.twinOf(node);
      if (holder == 0) {
        holder = sorted.insert(node);
        if (holder == node) {
          hashed.add(node);
        } else {
          awaitIndexed(hashed, holder);
        }
      }
      if (holder != node) {
        versions.insert(nodes.arena, holder, version);
      }
      node = following;
    }
  }

  /** A rival's node won the key. This write may be published first, so gets must reach the node. */
  @SuppressWarnings("ThreadPriorityCheck") // The rival is a few instructions from done.
  private void awaitIndexed(HashIndex hashed, int node) {
    while (!hashed.reaches(node)) {
      if (torn) {
        throw new AssertionError("Another writer failed while it was linking the same key.");
      }
      Thread.yield();
    }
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
    return new MemtableCursor(list, nodes, versions, Direction.FORWARD, Long.MAX_VALUE, true);
  }

  /** Returns a cursor over the newest version of each key as of a published sequence number. */
  public EntryCursor versionsAt(long sequence, Direction direction) {
    return new MemtableCursor(list, nodes, versions, direction, sequence, false);
  }

  /** Returns whether nothing was ever staged. */
  public boolean isEmpty() {
    return list == null;
  }

  /** For the staging thread. */
  public boolean isFull() {
    return nodes.arena.used() + versions.arena.used() >= capacity;
  }

  /** Returns the size of the staged writes whose values stay in the log. For the staging thread. */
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
      int hash = (int) KeyHash.of(bytes, keyAt, keyAt + keyLength);
      int node =
          nodes.create(bytes, keyAt, keyLength, hash, SkipList.height(random.nextInt()), version);
      if (first == 0) {
        first = node;
      } else {
        nodes.arena.prepare(last, Nodes.CHAIN, node);
      }
      last = node;
    }
  }
}
