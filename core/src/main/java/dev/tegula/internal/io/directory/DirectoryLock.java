package dev.tegula.internal.io.directory;

import dev.tegula.StoreLockedException;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a directory to one store, across processes and class loaders.
 *
 * <p>On POSIX, closing any descriptor of a file drops the process's lock on it, so a refused second
 * open would unlock the first. Hence two files. The JDK refuses a second lock on {@code
 * tegula.gate} from anywhere in this JVM, by any spelling of the path. Only its holder opens {@code
 * tegula.lock}, which excludes other processes. Read-only stores take shared locks, and skip a file
 * that is missing, since they may not create it.
 */
record DirectoryLock(Path directory, @Nullable FileLock gate, @Nullable FileLock lock)
    implements AutoCloseable {
  private static final String GATE = "tegula.gate";
  static final String LOCK = "tegula.lock";

  static boolean owns(String name) {
    return name.equals(GATE) || name.equals(LOCK);
  }

  static DirectoryLock acquire(Path directory, boolean shared) {
    FileLock gate = take(directory, GATE, shared);
    try {
      return new DirectoryLock(directory, gate, take(directory, LOCK, shared));
    } catch (RuntimeException e) {
      release(directory, gate);
      throw e;
    }
  }

  private static @Nullable FileLock take(Path directory, String name, boolean shared) {
    Path path = directory.resolve(name);
    if (shared && Files.notExists(path)) {
      return null;
    }
    AsynchronousFileChannel channel = null;
    FileLock lock = null;
    try {
      channel =
          shared
              ? Descriptor.channel(path, StandardOpenOption.READ)
              : Descriptor.channel(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      lock = channel.tryLock(0, Long.MAX_VALUE, shared);
      if (lock == null) {
        channel.close(); // This process would otherwise be among the holders.
        throw refusal(
            directory,
            "another process" + FileHolders.of(directory).map(holder -> ", " + holder).orElse(""),
            null);
      }
      return lock;
    } catch (OverlappingFileLockException e) {
      throw refusal(directory, "this process", e);
    } catch (IOException e) {
      throw IoErrors.of("lock", path, e);
    } finally {
      if (lock == null && channel != null) {
        IoErrors.run("unlock", directory, channel::close);
      }
    }
  }

  private static StoreLockedException refusal(
      Path directory, String holder, @Nullable Exception cause) {
    return new StoreLockedException(
        "The store in " + directory + " is already open in " + holder + ". Close it there first.",
        cause);
  }

  private static void release(Path directory, @Nullable FileLock held) {
    if (held != null) {
      IoErrors.run("unlock", directory, held.acquiredBy()::close);
    }
  }

  @Override
  public void close() {
    try {
      release(directory, lock);
    } finally {
      release(directory, gate);
    }
  }
}
