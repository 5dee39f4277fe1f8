package dev.tegula.internal.io.directory;

import static java.lang.System.Logger.Level.DEBUG;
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
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Maps files. Tables and blob files share a limit for the whole process. The WAL, which has at most
 * two mappings for each segment, is exempt from it.
 *
 * <p>Mapping needs a {@code FileChannel}, and an interrupt at the wrong moment would leak the new
 * mapping. So it happens on a thread of this class's own, which no one else can interrupt.
 */
final class FileMapper implements AutoCloseable {
  /**
   * Half of Linux's default {@code vm.max_map_count}, since the JVM dies if it cannot map memory.
   * The table cache evicts before this is reached, unless scans hold thousands of tables open.
   */
  private static final Semaphore READ_MAPPINGS = new Semaphore(32_000);

  /** The threads that all stores share. The class's monitor guards them and {@link #USERS}. */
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
            join(this).submit(() -> map(path, MapMode.READ_ONLY, position, length, 1, READ))));
  }

  /**
   * In the background, closes {@code replaced}, maps a range, extending a shorter file, and
   * prepares the new mapping.
   */
  Future<Optional<Mapping>> forWriting(
      Path path, long position, int length, @Nullable Mapping replaced, Consumer<Mapping> prepare) {
    return join(this)
        .submit(
            () -> {
              try (replaced) {
                Optional<Mapping> mapping =
                    map(path, MapMode.READ_WRITE, position, length, 0, READ, WRITE);
                mapping.ifPresent(prepare);
                return mapping;
              }
            });
  }

  private static Optional<Mapping> map(
      Path path, MapMode mode, long position, int length, int permits, OpenOption... options) {
    Runnable release = () -> READ_MAPPINGS.release(permits);
    if (!READ_MAPPINGS.tryAcquire(permits)) {
      return Optional.empty();
    }
    try (FileChannel channel = FileChannel.open(path, options)) {
      return Optional.of(MappedRegion.map(channel, mode, position, length, release));
    } catch (Exception | OutOfMemoryError e) {
      release.run();
      String message =
          "Could not map %s, so it is accessed by position. Check vm.max_map_count and ulimit.";
      // A follower holds files that their writer has deleted.
      Diagnostics.log(
          e instanceof NoSuchFileException ? DEBUG : WARNING, message.formatted(path), e);
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    leave(this);
  }
}
