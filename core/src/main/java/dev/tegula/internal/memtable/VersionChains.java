package dev.tegula.internal.memtable;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import java.nio.ByteBuffer;

/**
 * A memtable's values. Each key has a list of them, newest first, that only ever grows.
 *
 * <pre>
 * older u32 | value length u32 | sequence u56, kind u8 | value
 * </pre>
 */
final class VersionChains implements AutoCloseable {
  private static final int OLDER = 0;
  private static final int LENGTH = 4;
  private static final int TAG = 8;
  private static final int VALUE = 16;

  final Arena arena = new Arena();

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
    int version = arena.allocate(VALUE + valueLength);
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    chunk.putInt(at + OLDER, 0);
    chunk.putInt(at + LENGTH, valueLength);
    chunk.putLong(at + TAG, sequence << 8 | kind.code());

    return version;
  }

  /** Adds the batch's WAL offset to a version's blob handle, if any, before it is published. */
  void rebase(int version, long distance) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    if (EntryKind.of(chunk.get(at + TAG)).isBlob()) {
      chunk.putInt(at + VALUE, chunk.getInt(at + VALUE) + (int) distance);
    }
  }

  /** Makes a version the newest of a node's. */
  void push(Arena nodes, int node, int version) {
    arena.prepare(version, OLDER, nodes.follow(node, KeyNodes.VERSIONS));
    nodes.publish(node, KeyNodes.VERSIONS, version);
  }

  /** Returns the first version in a chain that is visible at a sequence number, or zero. */
  int visible(int newest, long sequence) {
    int version = newest;
    while (version != 0 && sequence(version) > sequence) {
      version = older(version);
    }
    return version;
  }

  /** Prefetches a version's first cache lines, and returns a value that depends on the loads. */
  int touch(int version) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    int last = chunk.limit() - 1;
    return chunk.get(at) + chunk.get(Math.min(last, at + 64)) + chunk.get(Math.min(last, at + 128));
  }

  int older(int version) {
    return arena.follow(version, OLDER);
  }

  private long sequence(int version) {
    return arena.chunk(version).getLong(Arena.offset(version) + TAG) >>> 8;
  }

  void offer(int version, GetContext lookup) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    long tag = chunk.getLong(at + TAG);
    lookup.offer(
        tag >>> 8, EntryKind.of((int) tag & 0xFF), chunk, at + VALUE, chunk.getInt(at + LENGTH));
  }

  void read(int version, Entry into) {
    ByteBuffer chunk = arena.chunk(version);
    int at = Arena.offset(version);
    long tag = chunk.getLong(at + TAG);
    into.sequence = tag >>> 8;
    into.kind = EntryKind.of((int) tag & 0xFF);
    into.setValue(chunk, at + VALUE, chunk.getInt(at + LENGTH));
  }

  @Override
  public void close() {
    arena.close();
  }
}
