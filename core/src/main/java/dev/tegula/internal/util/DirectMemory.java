package dev.tegula.internal.util;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.StoreException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.nio.ByteBuffer;

/** A piece of Netty's direct memory, not zeroed, that returns to the system on close. */
public final class DirectMemory implements AutoCloseable {
  private final ByteBuf owner;
  private final ByteBuffer bytes;

  public DirectMemory(int size) {
    try {
      owner = UnpooledByteBufAllocator.DEFAULT.directBuffer(size, size);
    } catch (OutOfMemoryError e) {
      throw new StoreException(
          "There is no direct memory for another "
              + size
              + " bytes. Raise -XX:MaxDirectMemorySize, or lower memtable.size or memtable.count.",
          e);
    }
    bytes = owner.nioBuffer(0, size).order(LITTLE_ENDIAN);
  }

  /** Returns the memory, which must not be touched after close. */
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public void close() {
    owner.release();
  }
}
