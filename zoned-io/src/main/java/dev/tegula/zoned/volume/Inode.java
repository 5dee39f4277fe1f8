package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The location of one file's bytes: its extents, followed by a buffer that is not yet written.
 *
 * <p>This object's monitor guards the extents and the buffer, so readers need no other lock.
 * Changing the extents also requires the monitor of {@link ZoneManager}, which is taken first and
 * guards the other fields.
 */
final class Inode {
  /** How the journal records a file. */
  enum Listing {
    /** Not at all, so a crash loses the file. */
    NONE,
    /** By the offsets from which to scan for its frames. */
    FRAME_STARTS,
    /** By its extents. */
    EXTENTS
  }

  private static final int BASE_EXTENT_LIMIT = 512;

  /** The extents in file order. In a framed file, power loss may leave gaps between them. */
  private final List<Extent> extents = new ArrayList<>();

  /** For a framed file, where its frames begin in each zone. */
  final List<JournalEntry.FrameStart> frameStarts = new ArrayList<>();

  /** A random number in each frame's checksum, which identifies the frames of this file. */
  final long salt;

  volatile String name;
  Placement placement;
  Listing listing = Listing.NONE;
  boolean open;
  boolean deleted;

  /**
   * The length that the journal may record. Bytes appended beyond it to a reopened file are not
   * synced yet.
   */
  long listed;

  /** The latest estimate of its journal entry's size. */
  long journalBytes;

  /** An offline zone that may have held some of its frames, or -1. */
  int lostZone = -1;

  private @Nullable AppendBuffer buffer;

  Inode(String name, Placement placement, long salt) {
    this.name = name;
    this.placement = placement;
    this.salt = salt;
  }

  /** Returns whether cleaning may move it. */
  boolean isMovable() {
    return !open && listing == Listing.EXTENTS;
  }

  /**
   * Returns whether it has few enough extents to list in the journal: 512, plus one for each 4 KiB
   * of data.
   */
  synchronized boolean isCompact() {
    return extents.size() <= BASE_EXTENT_LIMIT + stored() / (4 << 10);
  }

  synchronized List<Extent> extents() {
    return List.copyOf(extents);
  }

  /** Returns a slight overestimate of its journal entry's size. */
  synchronized long estimateJournalBytes() {
    int places = listing == Listing.EXTENTS ? extents.size() : frameStarts.size();
    return deleted || listing == Listing.NONE ? 0 : name.length() + 16 + 16L * places;
  }

  /** Returns where the last extent ends. */
  synchronized long stored() {
    return extents.isEmpty() ? 0 : extents.get(extents.size() - 1).end();
  }

  synchronized void add(Extent extent) {
    int last = extents.size() - 1;
    if (last >= 0 && extents.get(last).isContinuedBy(extent)) {
      Extent before = extents.remove(last);
      extents.add(
          new Extent(
              before.position(),
              before.zone(),
              before.offset(),
              before.length() + extent.length()));
    } else {
      extents.add(extent);
    }
    if (buffer != null) {
      buffer.drop((int) extent.length());
    }
  }

  /** Replaces an extent, or a prefix of it, with the cleaner's copy. */
  synchronized void replace(Extent copy) {
    int index = indexOf(copy.position());
    Extent old = extents.set(index, copy);
    if (copy.length() < old.length()) {
      extents.add(index + 1, old.after(copy.length()));
    }
  }

  /** Drops the bytes from a position on. */
  synchronized void truncate(long size) {
    int index = indexOf(size);
    Extent last = extents.get(index);
    extents.subList(index, extents.size()).clear();
    if (last.position() < size) {
      extents.add(last.first(size - last.position()));
    }
  }

  synchronized boolean isIn(DataZone zone) {
    return extents.stream().anyMatch(extent -> extent.zone() == zone);
  }

  /** Returns the first extent that ends after a position, if there is one. */
  synchronized @Nullable Extent find(long position) {
    int index = indexOf(position);
    return index < extents.size() ? extents.get(index) : null;
  }

  private int indexOf(long position) {
    int low = 0;
    int high = extents.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (extents.get(middle).end() <= position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Creates the append buffer. Its contents may change only under this object's monitor. */
  synchronized AppendBuffer newBuffer(int header, int blockSize) {
    buffer = new AppendBuffer(header, blockSize);
    return buffer;
  }

  /** Frees the append buffer, unless it holds unwritten bytes that a reader could still ask for. */
  synchronized void dropBufferIfEmpty() {
    if (buffer != null && buffer.size() == 0) {
      buffer = null;
    }
  }

  /** Copies a range from the append buffer. Returns false unless the whole range is there. */
  synchronized boolean readBuffered(long position, byte[] into, int offset, int length) {
    long from = position - stored();
    if (buffer == null || from < 0 || from + length > buffer.size()) {
      return false;
    }
    buffer.copy((int) from, into, offset, length);
    return true;
  }
}
