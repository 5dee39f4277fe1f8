package dev.tegula.internal.util;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.StoreException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.nio.ByteBuffer;

/** A piece of memory outside the heap, not zeroed, that returns to the system on close. */
public final class DirectMemory implements AutoCloseable {
  private final Runnable free;
  private final ByteBuffer bytes;

  /** Takes ownership of memory that lies outside the JVM's limit. */
  public DirectMemory(ByteBuffer bytes, Runnable free) {
    this.bytes = bytes.order(LITTLE_ENDIAN);
    this.free = free;
  }

  /** Allocates through Netty. */
  public DirectMemory(int size) {
    ByteBuf owner;
    try {
      owner = UnpooledByteBufAllocator.DEFAULT.directBuffer(size, size);
    } catch (OutOfMemoryError e) {
      throw new StoreException(
          "There is no direct memory for another "
              + size
              + " bytes. Raise -XX:MaxDirectMemorySize, or lower memtable.size or memtable.count.",
          e);
    }
    free = owner::release;
    bytes = owner.nioBuffer(0, size).order(LITTLE_ENDIAN);
  }

  /** Returns the memory, which must not be touched after close. */
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public void close() {
    free.run();
  }
}
