package dev.tegula.internal.memtable;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.StoreException;
import dev.tegula.internal.util.DirectMemory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/**
 * Direct memory, taken a chunk at a time, handed out by bumping a pointer and freed all at once.
 *
 * <p>One thread allocates at a time, and any thread may read at a safely published address. An
 * address packs a chunk's number with an offset in units of eight bytes, and is never zero.
 */
final class Arena implements AutoCloseable {
  private static final VarHandle INT =
      MethodHandles.byteBufferViewVarHandle(int[].class, LITTLE_ENDIAN);
  private static final int OFFSET_BITS = 17;
  private static final int MAX_CHUNKS = 1 << (Integer.SIZE - OFFSET_BITS);
  private static final int MIN_CHUNK = 1 << 10;
  private static final int MAX_CHUNK = 8 << OFFSET_BITS;

  /** Kept small, since the put that allocates a chunk waits while it is zeroed. */
  private static final int USUAL_CHUNK = 256 << 10;

  /** A piece over this size gets a chunk to itself, so that little is wasted at a chunk's end. */
  private static final int LARGE = MAX_CHUNK / 8;

  private final List<DirectMemory> owned = new ArrayList<>();
  private volatile ByteBuffer[] chunks = new ByteBuffer[16];
  private final AtomicLong taken = new AtomicLong();
  private final IntFunction<DirectMemory> allocator;
  private long used;
  private int next;
  private int room;

  Arena(IntFunction<DirectMemory> allocator) {
    this.allocator = allocator;
  }

  /** Returns the address of that many bytes, aligned to eight and not zeroed. */
  int allocate(int size) {
    int padded = (size + 7) & ~7;
    int address;
    if (padded > LARGE) {
      address = addChunk(padded);
    } else {
      if (padded >= room) {
        int chunkSize =
            (int) Math.min(Math.max(USUAL_CHUNK, 8 * padded), Math.max(used, MIN_CHUNK) + padded);
        next = addChunk(chunkSize);
        room = chunkSize;
      }
      address = next;
      next += padded >>> 3;
      room -= padded;
    }
    used += padded;
    return address;
  }

  private int addChunk(int size) {
    int number = owned.size() + 1;
    if (number == MAX_CHUNKS) {
      throw new StoreException("The batch does not fit in a memtable. Split it.");
    }
    ByteBuffer[] grown = number < chunks.length ? chunks : Arrays.copyOf(chunks, 2 * number);
    DirectMemory memory = allocator.apply(size);
    taken.addAndGet(size);
    owned.add(memory);
    grown[number] = memory.bytes();
    chunks = grown;
    return number << OFFSET_BITS;
  }

  ByteBuffer chunk(int address) {
    return chunks[address >>> OFFSET_BITS];
  }

  static int offset(int address) {
    return (address & ((1 << OFFSET_BITS) - 1)) << 3;
  }

  /** Reads a field with acquire semantics, pairing with {@link #publish}. */
  int follow(int address, int field) {
    return (int) INT.getAcquire(chunk(address), offset(address) + field);
  }

  /** Sets a field that no other thread can reach yet. */
  void prepare(int address, int field, int value) {
    chunk(address).putInt(offset(address) + field, value);
  }

  /** Sets a field with release semantics. */
  void publish(int address, int field, int value) {
    INT.setRelease(chunk(address), offset(address) + field, value);
  }

  /** Returns the bytes handed out. For the allocating thread. */
  long used() {
    return used;
  }

  long taken() {
    return taken.get();
  }

  @Override
  public void close() {

    owned.forEach(DirectMemory::close);
    owned.clear();
  }
}
