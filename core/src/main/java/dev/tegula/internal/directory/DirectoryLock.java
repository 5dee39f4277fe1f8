package dev.tegula.internal.directory;

import dev.tegula.StoreLockedException;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.Channel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a directory to one store, across processes and class loaders.
 *
 * <p>On POSIX, closing any descriptor of a file drops the process's lock on it, so a refused second
 * open would unlock the first. Hence two files. The JDK refuses a second lock on the gate from
 * anywhere in this JVM, by any spelling of the path, and only the gate's holder opens the lock that
 * other processes see.
 */
final class DirectoryLock implements AutoCloseable {
  private static final String GATE = "tegula.gate";
  private static final String LOCK = "tegula.lock";

  private final Path directory;
  private final FileLock gate;
  private final FileLock lock;

  private DirectoryLock(Path directory, FileLock gate, FileLock lock) {
    this.directory = directory;
    this.gate = gate;
    this.lock = lock;
  }

  static boolean owns(String name) {
    return name.equals(GATE) || name.equals(LOCK);
  }

  static DirectoryLock acquire(Path directory) {
    FileLock gate = take(directory, GATE);
    try {
      return new DirectoryLock(directory, gate, take(directory, LOCK));
    } catch (RuntimeException e) {
      release(directory, gate.acquiredBy());
      throw e;
    }
  }

  private static FileLock take(Path directory, String name) {
    Path path = directory.resolve(name);
    AsynchronousFileChannel channel = null;
    FileLock lock = null;
    try {
      channel = Descriptor.channel(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      lock = channel.tryLock();
      if (lock == null) {
        throw refusal(directory, "another process", null);
      }
      return lock;
    } catch (OverlappingFileLockException e) {
      throw refusal(directory, "this process", e);
    } catch (IOException e) {
      throw Failures.of("lock", path, e);
    } finally {
      if (lock == null && channel != null) {
        release(directory, channel);
      }
    }
  }

  private static StoreLockedException refusal(
      Path directory, String holder, @Nullable Exception cause) {
    return new StoreLockedException(
        "The store in " + directory + " is already open in " + holder + ". Close it there first.",
        cause);
  }

  private static void release(Path directory, Channel channel) {
    try {
      channel.close();
    } catch (IOException e) {
      throw Failures.of("unlock", directory, e);
    }
  }

  @Override
  public void close() {
    try {
      release(directory, lock.acquiredBy());
    } finally {
      release(directory, gate.acquiredBy());
    }
  }
}
