package dev.tegula.internal.io.directory;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Futures;
import dev.tegula.spi.Mapping;
import java.io.UncheckedIOException;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The mapped part of a WAL segment, which moves on as the file grows. Mapping and unmapping take up
 * to a millisecond, so another thread unmaps the previous range and maps the next while this one
 * fills. That thread also preallocates the next range and takes its page faults, either of which
 * can wait tens of milliseconds for another file's sync.
 *
 * <p>One thread writes while another may force. The monitor guards replacing the mapping against
 * forcing it. Mapping sets a shorter file's length, and preallocating writes zeroes. Either would
 * undo a write that raced with it: hence {@link #beforeWriteUpTo}.
 */
final class MappedWindow implements AutoCloseable {
  /** Mappings overlap by this much, so any shorter piece lies wholly within one. */
  static final int OVERLAP = 64 << 10;

  /** Up to twice this is preallocated, and zeroes that reach the disk are wasted writes. */
  private static final int MAX_STEP = 1 << 20;

  private static final int PAGE = 4 << 10;
  static final byte[] ZEROES = new byte[128 << 10];

  /** On Linux, syncing a file covers its mappings. */
  private static final boolean FORCE = !System.getProperty("os.name", "").equals("Linux");

  /**
   * A range that is being mapped. It is preallocated from {@code fresh} on, once {@code
   * preallocated} says so.
   */
  private record Pending(
      long start,
      long fresh,
      long end,
      AtomicBoolean preallocated,
      Future<Optional<Mapping>> mapping) {
    Optional<Mapping> await() {
      return requireNonNull(Futures.getUnchecked(mapping));
    }
  }

  private final Descriptor file;
  private final FileMapper mapper;
  private @Nullable Mapping mapping;
  private long start;
  private long end;
  private long preallocatedFrom;
  private @Nullable Pending pending;

  MappedWindow(Descriptor file, FileMapper mapper) {
    this.file = file;
    this.mapper = mapper;
  }

  /** Returns where the window ends. */
  long end() {
    return end;
  }

  /** Returns whether the window has been preallocated from a position to its end. */
  boolean isPreallocated(long position) {
    return preallocatedFrom <= position && position < end;
  }

  /**
   * Advances the window to cover a range that is shorter than the overlap.
   *
   * @param unwritten where the next window may be preallocated from, or {@code Long.MAX_VALUE} if
   *     it should not be
   */
  void cover(long position, int length, long unwritten) {
    while (position + length > end) {
      if (pending == null) {
        pending = request(position, Long.MAX_VALUE, null);
      }
      Pending next = pending;
      Mapping last = replace(next.await().orElse(null));
      pending = null;
      boolean first = end == 0;
      start = next.start;
      end = next.end;
      preallocatedFrom = next.preallocated.get() ? next.fresh : end;
      if (!first) { // Most files that fit in one mapping never grow past it.
        pending = request(Math.max(position, end - OVERLAP), Math.max(unwritten, end), last);
      }
    }
  }

  private Pending request(long from, long unwritten, @Nullable Mapping last) {
    long step = Long.highestOneBit(Math.min(from + OVERLAP, MAX_STEP));
    long to =
        from == 0
            ? OVERLAP
            : LongMath.divide(from + OVERLAP + step / 2, step, RoundingMode.CEILING) * step;
    long fresh = step < MAX_STEP ? to : Longs.constrainToRange(unwritten, from, to);
    AtomicBoolean preallocated = new AtomicBoolean();
    try {
      return new Pending(
          from,
          fresh,
          to,
          preallocated,
          mapper.forWriting(
              file.path(),
              from,
              (int) (to - from),
              last,
              mapped -> preallocated.set(preallocate(mapped.bytes(), from, fresh, to))));
    } catch (RuntimeException | OutOfMemoryError noThread) {
      if (last != null) {
        last.close();
      }
      throw noThread;
    }
  }

  /**
   * Writes zeroes to a range and faults its pages in. Returns false on failure. The appender then
   * preallocates for itself, and reports any error.
   */
  private boolean preallocate(ByteBuffer mapped, long mappedAt, long from, long to) {
    try {
      for (long at = from; at < to; at += ZEROES.length) {
        file.write(at, ZEROES, 0, (int) Math.min(ZEROES.length, to - at));
      }
      for (long at = from; at < to; at += PAGE) {
        mapped.put((int) (at - mappedAt), (byte) 0);
      }
      return true;
    } catch (RuntimeException | Error e) {
      return false;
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
    if (pending != null && position > pending.fresh) {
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
        throw IoErrors.of("sync", file.path(), requireNonNull(e.getCause()));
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
