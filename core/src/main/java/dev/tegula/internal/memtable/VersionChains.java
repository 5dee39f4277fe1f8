package dev.tegula.internal.memtable;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.util.KeyHash;
import java.nio.ByteBuffer;

/**
 * A memtable's values. Each key has a list of them, newest first, that only ever grows.
 *
 * <pre>
 * (jump u32 | unused u32) | older u32 | value length u32 | sequence u56, kind u8 | value
 * </pre>
 *
 * <p>A hash of its sequence number gives each version a rank. The highest sixteenth are
 * <em>tall</em>, and have a jump to the nearest older version of higher rank. So a snapshot finds
 * its version among n in O(log² n) steps.
 */
final class VersionChains implements AutoCloseable {
  private static final int JUMP = -8;
  private static final int OLDER = 0;
  private static final int LENGTH = 4;
  private static final int TAG = 8;
  private static final int VALUE = 16;
  private static final long TALL = 15L << 59;

  final Arena arena;

  VersionChains(Arena arena) {
    this.arena = arena;
  }

  int create(long sequence, EntryKind kind, byte[] bytes, int valueAt, int valueLength) {
    int version = create(sequence, kind, valueLength);
    arena.chunk(version).put(Arena.offset(version) + VALUE, bytes, valueAt, valueLength);
    return version;
  }

  /** Creates a version that holds a blob handle, followed by any expiry. */
  int createBlobHandle(
      long sequence, EntryKind kind, byte[] bytes, int keyAt, int valueAt, int size) {
    int version = create(sequence, kind.converted(), BlobHandle.SIZE + kind.suffix());
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version) + VALUE;
    new BlobHandle(sequence, keyAt, size, Checksum.of(bytes, valueAt, size)).write(chunk, at);
    chunk.put(at + BlobHandle.SIZE, bytes, valueAt + size, kind.suffix());
    return version;
  }

  private int create(long sequence, EntryKind kind, int valueLength) {
    int prefixWords = rank(sequence) >= TALL ? 1 : 0;
    int version = arena.allocate(Long.BYTES * prefixWords + VALUE + valueLength) + prefixWords;
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    if (prefixWords > 0) {
      chunk.putInt(at + JUMP, 0);
    }
    chunk.putInt(at + OLDER, 0);
    chunk.putInt(at + LENGTH, valueLength);
    chunk.putLong(at + TAG, sequence << 8 | kind.code());

    return version;
  }

  /** Adds the batch's WAL offset to a version's blob handle, if any, before it is published. */
  void rebase(int version, long distance) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    if (kind(version).isBlob()) {
      chunk.putInt(at + VALUE, chunk.getInt(at + VALUE) + (int) distance);
    }
  }

  /** Makes a version the newest of a node's. */
  void push(Arena nodes, int node, int version) {
    int older = nodes.follow(node, KeyNodes.VERSIONS);
    arena.prepare(version, OLDER, older);
    long rank = rank(sequence(version));
    if (rank >= TALL) {
      int higher = older;
      while (higher != 0 && rank(sequence(higher)) <= rank) {
        higher = rank(sequence(higher)) >= TALL ? arena.follow(higher, JUMP) : older(higher);
      }
      arena.prepare(version, JUMP, higher);
    }
    nodes.publish(node, KeyNodes.VERSIONS, version);
  }

  /** Returns the first version in a chain that is visible at a sequence number, or zero. */
  int visible(int newest, long sequence) {
    int version = newest;
    while (version != 0 && sequence(version) > sequence) {
      int jump = rank(sequence(version)) >= TALL ? arena.follow(version, JUMP) : 0;
      version = jump != 0 && sequence(jump) > sequence ? jump : older(version);
    }
    return version;
  }

  private static long rank(long sequence) {
    long mixed = sequence * KeyHash.GOLDEN;
    return ((mixed ^ (mixed >>> 32)) * KeyHash.GOLDEN) >>> 1;
  }

  /** Prefetches a version's first cache lines, and returns a value that depends on the loads. */
  int touch(int version) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    int last = chunk.limit() - 1;
    return chunk.get(at) + chunk.get(Math.min(last, at + 64)) + chunk.get(Math.min(last, at + 128));
  }

  EntryKind kind(int version) {
    return EntryKind.of(arena.chunk(version).get(Arena.offset(version) + TAG));
  }

  /** Turns an operand of eight bytes, which is not yet published, into a put of a number. */
  void becomeTotal(int version, long total) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    EntryKind put = kind(version) == EntryKind.MERGE ? EntryKind.PUT : EntryKind.EXPIRING;
    chunk
        .put(at + TAG, (byte) put.code())
        .putLong(at + VALUE, Long.reverseBytes(total ^ Long.MIN_VALUE));
  }

  int older(int version) {
    return arena.follow(version, OLDER);
  }

  long sequence(int version) {
    return arena.chunk(version).getLong(Arena.offset(version) + TAG) >>> 8;
  }

  /** Returns whether the get wants older versions too. */
  boolean offer(int version, GetContext lookup) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    long tag = chunk.getLong(at + TAG);
    return lookup.offer(
        tag >>> 8, EntryKind.of((int) tag & 0xFF), chunk, at + VALUE, chunk.getInt(at + LENGTH));
  }

  void read(int version, Entry into) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    long tag = chunk.getLong(at + TAG);
    into.sequence = tag >>> 8;
    into.setKind(EntryKind.of((int) tag & 0xFF));
    into.setValue(chunk, at + VALUE, chunk.getInt(at + LENGTH));
  }

  @Override
  public void close() {
    arena.close();
  }
}
