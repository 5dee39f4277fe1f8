package dev.tegula.internal.io.directory;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A small cache of descriptors for reading, so that any number of files can be open.
 *
 * <p>A descriptor is either idle here or lent to exactly one reader, so closing an idle one never
 * disturbs a read. The cache's monitor guards the idle list, and is not held during I/O.
 */
final class Descriptors {
  private static final int MAX_IDLE = 48;

  /** Most recently used first. */
  private final Deque<Descriptor> idle = new ArrayDeque<>();

  void read(Path path, long position, byte[] into, int offset, int length) {
    Descriptor cached = take(path);
    Descriptor descriptor = cached == null ? Descriptor.open(path) : cached;
    try {
      descriptor.read(position, into, offset, length);
    } finally {
      Descriptor surplus = giveBack(descriptor);
      if (surplus != null) {
        surplus.close();
      }
    }
  }

  /** Closes the descriptors of a file that no one is reading. */
  void forget(Path path) {
    for (Descriptor descriptor = take(path); descriptor != null; descriptor = take(path)) {
      descriptor.close();
    }
  }

  private synchronized @Nullable Descriptor take(Path path) {
    for (Iterator<Descriptor> each = idle.iterator(); each.hasNext(); ) {
      Descriptor descriptor = each.next();
      if (descriptor.path().hashCode() == path.hashCode() && descriptor.path().equals(path)) {
        each.remove();
        return descriptor;
      }
    }
    return null;
  }

  private synchronized @Nullable Descriptor giveBack(Descriptor descriptor) {
    idle.addFirst(descriptor);
    return idle.size() > MAX_IDLE ? idle.removeLast() : null;
  }
}
