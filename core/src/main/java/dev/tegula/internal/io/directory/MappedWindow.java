package dev.tegula.internal.io.directory;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.tegula.spi.Mapping;
import java.io.UncheckedIOException;
import java.nio.MappedByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The mapped part of a WAL segment, which moves on as the file grows. Mapping and unmapping take up
 * to a millisecond, so another thread unmaps the previous range and maps the next while this one
 * fills.
 *
 * <p>One thread writes while another may force. The monitor guards replacing the mapping against
 * forcing it. Mapping sets a shorter file's length, which would cut off a write that raced past it:
 * hence {@link #beforeWriteUpTo}.
 */
final class MappedWindow implements AutoCloseable {
  /** Mappings overlap by this much, so any shorter piece lies wholly within one. */
  static final int OVERLAP = 64 << 10;

  private static final int MAX_LENGTH = 8 << 20;

  /** On Linux, syncing a file covers its mappings. */
  private static final boolean FORCE = !System.getProperty("os.name", "").equals("Linux");

  private record Pending(long start, long end, Future<Optional<Mapping>> mapping) {
    Optional<Mapping> await() {
      return requireNonNull(Futures.getUnchecked(mapping));
    }
  }

  private final Path path;
  private final FileMapper mapper;
  private @Nullable Mapping mapping;
  private long start;
  private long end;
  private @Nullable Pending pending;

  MappedWindow(Path path, FileMapper mapper) {
    this.path = path;
    this.mapper = mapper;
  }

  /** Advances the window, if need be, to cover a range that is shorter than the overlap. */
  void cover(long position, int length) {
    while (position + length > end) {
      if (pending == null) {
        pending = request(position, null);
      }
      Pending next = pending;
      Mapping last = replace(next.await().orElse(null));
      pending = null;
      boolean first = end == 0;
      start = next.start;
      end = next.end;
      if (!first) { // Most files that fit in one mapping never grow past it.
        pending = request(Math.max(position, end - OVERLAP), last);
      }
    }
  }

  private Pending request(long from, @Nullable Mapping last) {
    int length = (int) Math.min(from + OVERLAP, MAX_LENGTH);
    try {
      return new Pending(from, from + length, mapper.forWriting(path, from, length, last));
    } catch (RuntimeException | OutOfMemoryError noThread) {
      if (last != null) {
        last.close();
      }
      throw noThread;
    }
  }

  /** Copies a piece that is covered, unless the file could not be mapped there. */
  boolean put(long position, byte[] bytes, int offset, int length) {
    if (mapping != null) {
      mapping.bytes().put((int) (position - start), bytes, offset, length);
    }
    return mapping != null;
  }

  /** Must precede every plain write to the file. */
  void beforeWriteUpTo(long position) {
    if (pending != null && position > pending.end) {
      pending.await();
    }
  }

  private synchronized @Nullable Mapping replace(@Nullable Mapping next) {
    force();
    Mapping last = mapping;
    mapping = next;
    return last;
  }

  synchronized void force() {
    if (FORCE && mapping != null) {
      try {
        ((MappedByteBuffer) mapping.bytes()).force();
      } catch (UncheckedIOException e) {
        throw IoErrors.of("sync", path, requireNonNull(e.getCause()));
      }
    }
  }

  @Override
  public synchronized void close() {
    Mapping last = mapping;
    mapping = null;
    try (last) {
      if (pending != null) {
        pending.await().ifPresent(Mapping::close);
        pending = null;
      }
    }
  }
}
