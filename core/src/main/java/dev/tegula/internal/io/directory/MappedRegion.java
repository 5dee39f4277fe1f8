package dev.tegula.internal.io.directory;

import dev.tegula.StoreException;
import dev.tegula.spi.Mapping;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;

/**
 * A mapping that can be released without the garbage collector: through an {@code Arena} from Java
 * 22, and through {@code Unsafe.invokeCleaner} before that. Neither prints a warning.
 */
record MappedRegion(ByteBuffer bytes, AutoCloseable unmap, Runnable afterUnmap) implements Mapping {

  static MappedRegion map(
      FileChannel channel, MapMode mode, long position, int length, Runnable afterUnmap)
      throws Exception {
    if (Runtime.version().feature() < 22) {
      Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      Object unsafe = instance.get(null);
      Method clean = instance.getType().getMethod("invokeCleaner", ByteBuffer.class);
      ByteBuffer bytes = channel.map(mode, position, length);
      return new MappedRegion(bytes, () -> clean.invoke(unsafe, bytes), afterUnmap);
    }
    Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
    Method map =
        FileChannel.class.getMethod("map", MapMode.class, long.class, long.class, arenaType);
    AutoCloseable arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
    try {
      Object segment = map.invoke(channel, mode, position, (long) length, arena);
      Object bytes = map.getReturnType().getMethod("asByteBuffer").invoke(segment);
      return new MappedRegion((ByteBuffer) bytes, arena, afterUnmap);
    } catch (InvocationTargetException e) {
      arena.close();
      throw e;
    }
  }

  @Override
  public void close() {
    try {
      unmap.close();
    } catch (Exception e) {
      throw new StoreException("Could not unmap a file.", e);
    }
    afterUnmap.run();
  }
}
