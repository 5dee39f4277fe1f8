package dev.tegula.internal.io.directory;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.management.UnixOperatingSystemMXBean;
import dev.tegula.CorruptionException;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.util.DirectLimit;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * An open file that interrupts cannot close.
 *
 * <p>Interrupting a thread inside a {@code FileChannel} closes the channel for every thread. An
 * asynchronous channel has no such rule, and with a same-thread executor its calls are plain
 * positional reads and writes.
 */
record Descriptor(Path path, AsynchronousFileChannel channel) implements AutoCloseable {
  static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

  /** Windows completes I/O on the executor's own threads, so there it needs the default pool. */
  private static final @Nullable ExecutorService EXECUTOR = WINDOWS ? null : new DirectExecutor();

  /** The JDK keeps a direct buffer for each thread, as large as its largest transfer. */
  private static final int MAX_TRANSFER = 128 << 10;

  /** With less direct memory free, the JDK may have none for a thread's own buffer. */
  private static final int LAST_MEMORY = 8 * MAX_TRANSFER;

  /** Carries all transfers while direct memory has run out, so that flushes can still free some. */
  private static final ByteBuffer RESERVED = ByteBuffer.allocateDirect(32 << 10);

  static AsynchronousFileChannel channel(Path path, OpenOption... options) throws IOException {
    return AsynchronousFileChannel.open(path, Set.of(options), EXECUTOR);
  }

  /** Returns how many files the process may have open. */
  static long limit() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
        ? unix.getMaxFileDescriptorCount()
        : Integer.MAX_VALUE;
  }

  static Descriptor create(Path path) {
    try {
      return new Descriptor(path, channel(path, CREATE, TRUNCATE_EXISTING, WRITE));
    } catch (IOException e) {
      throw IoErrors.of("create", path, e);
    }
  }

  static Descriptor open(Path path) {
    return existing(path, READ);
  }

  static Descriptor reopen(Path path) {
    return existing(path, WRITE);
  }

  private static Descriptor existing(Path path, OpenOption access) {
    try {
      return new Descriptor(path, channel(path, access));
    } catch (NoSuchFileException e) {
      throw new CorruptionException(path + " is missing." + FileLocation.REMEDY, e);
    } catch (IOException e) {
      throw IoErrors.of("open", path, e);
    }
  }

  static void syncDirectory(Path directory) {
    if (WINDOWS) {
      return; // It cannot open a directory, and journals names by itself.
    }
    try (Descriptor descriptor = new Descriptor(directory, channel(directory, READ))) {
      descriptor.channel.force(true);
    } catch (IOException e) {
      throw IoErrors.of("sync", directory, e);
    }
  }

  long size() {
    try {
      return channel.size();
    } catch (IOException e) {
      throw IoErrors.of("measure", path, e);
    }
  }

  void read(long position, byte[] into, int offset, int length) {
    int done = 0;
    while (done < length) {
      int count = read(position + done, piece(into, offset + done, length - done));
      if (count < 0) {
        throw new CorruptionException(
            "%s is cut short, before offset %s.%s"
                .formatted(path, position + done, FileLocation.REMEDY));
      }
      done += count;
    }
  }

  void write(long position, byte[] bytes, int offset, int length) {
    int done = 0;
    while (done < length) {
      done += writeSome(position + done, piece(bytes, offset + done, length - done));
    }
  }

  private int read(long position, ByteBuffer piece) {
    if (DirectLimit.free() >= LAST_MEMORY) {
      return await("read", channel.read(piece, position));
    }
    synchronized (RESERVED) {
      int count = await("read", channel.read(reservedFor(piece), position));
      piece.put(RESERVED.flip());
      return count;
    }
  }

  private int writeSome(long position, ByteBuffer piece) {
    if (DirectLimit.free() >= LAST_MEMORY) {
      return await("write", channel.write(piece, position));
    }
    synchronized (RESERVED) {
      ByteBuffer copy = reservedFor(piece);
      copy.put(0, piece, piece.position(), copy.limit());
      return await("write", channel.write(copy, position));
    }
  }

  private static ByteBuffer reservedFor(ByteBuffer piece) {
    return RESERVED.clear().limit(Math.min(RESERVED.capacity(), piece.remaining()));
  }

  /** Writes all that remains of a direct buffer, which the JDK need not copy. */
  void write(long position, ByteBuffer direct) {
    for (long at = position; direct.hasRemaining(); ) {
      at += await("write", channel.write(direct, at));
    }
  }

  private static ByteBuffer piece(byte[] bytes, int offset, int length) {
    return ByteBuffer.wrap(bytes, offset, Math.min(length, MAX_TRANSFER));
  }

  private int await(String action, Future<Integer> transfer) {
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(transfer));
    } catch (ExecutionException e) {
      throw IoErrors.of(
          action, path, e.getCause() instanceof IOException io ? io : new IOException(e));
    }
  }

  void truncate(long size) {
    IoErrors.run("truncate", path, () -> channel.truncate(size));
  }

  void sync() {
    IoErrors.run("sync", path, () -> channel.force(false));
  }

  @Override
  public void close() {
    IoErrors.run("close", path, channel::close);
  }
}
