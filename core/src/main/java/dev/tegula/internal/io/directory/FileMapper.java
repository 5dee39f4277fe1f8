package dev.tegula.internal.io.directory;

import static java.lang.System.Logger.Level.WARNING;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.tegula.internal.util.DaemonThreads;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.spi.Mapping;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Maps files, within a budget that all stores of the process share.
 *
 * <p>Mapping needs a {@code FileChannel}, and an interrupt at the wrong moment would leak the new
 * mapping. So it happens on a thread of this class's own, which no one else can interrupt.
 */
final class FileMapper implements AutoCloseable {
  /** Half of Linux's default {@code vm.max_map_count}. The JVM dies if it cannot have its own. */
  private static final Semaphore BUDGET = new Semaphore(32_000);

  /** The threads that all stores share, and who has used them. The class's monitor guards both. */
  private static @Nullable DaemonThreads shared;

  private static final Set<FileMapper> USERS = new HashSet<>();

  private static synchronized DaemonThreads join(FileMapper user) {
    USERS.add(user);
    shared = shared == null ? new DaemonThreads("tegula-map") : shared;
    return shared;
  }

  private static synchronized void leave(FileMapper user) {
    if (USERS.remove(user) && USERS.isEmpty() && shared != null) {
      shared.close();
      shared = null;
    }
  }

  Optional<Mapping> forReading(Path path, long position, int length) {
    return requireNonNull(
        Futures.getUnchecked(
            join(this).submit(() -> map(path, MapMode.READ_ONLY, position, length, READ))));
  }

  /**
   * Starts to close a mapping, if one is given, and to map for writing, which extends the file with
   * a hole if it is shorter.
   */
  Future<Optional<Mapping>> forWriting(
      Path path, long position, int length, @Nullable Mapping replaced) {
    return join(this)
        .submit(
            () -> {
              try (replaced) {
                return map(path, MapMode.READ_WRITE, position, length, READ, WRITE);
              }
            });
  }

  private static Optional<Mapping> map(
      Path path, MapMode mode, long position, int length, OpenOption... options) {
    if (!BUDGET.tryAcquire()) {
      return Optional.empty();
    }
    try (FileChannel channel = FileChannel.open(path, options)) {
      return Optional.of(MappedRegion.map(channel, mode, position, length, BUDGET::release));
    } catch (Exception | OutOfMemoryError e) {
      BUDGET.release();
      Diagnostics.log(
          WARNING,
          "Could not map "
              + path
              + ", so it is accessed by position. Check vm.max_map_count and ulimit.",
          e);
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    leave(this);
  }
}
