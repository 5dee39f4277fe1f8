package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one file's bytes are: in extents, and after those in a tail that is not yet written.
 *
 * <p>Its own monitor guards the extents and the tail, so that readers need no other. Extents change
 * under the monitor of {@link ZoneManager} too, which is taken first and guards the other fields.
 */
final class Inode {
  /** What the journal says of a file. */
  enum Listing {
    /** Nothing, so a crash loses it. */
    NONE,
    /** Where to look for its frames. */
    FRAME_STARTS,
    /** Its extents. */
    EXTENTS
  }

  private static final int BASE_EXTENT_LIMIT = 512;

  /** In order of position. Power loss may leave gaps between those of a stream. */
  private final List<Extent> extents = new ArrayList<>();

  /** For a stream, where its frames begin in each zone. */
  final List<JournalEntry.FrameStart> frameStarts = new ArrayList<>();

  /** Sets a stream's frames apart from any other bytes. */
  final long salt;

  volatile String name;
  Placement placement;
  Listing listing = Listing.NONE;
  boolean open;
  boolean deleted;

  /** How much of it the journal may list. What a reopened file has beyond that is not synced. */
  long listed;

  /** What its entry was last reckoned to take in the journal. */
  long journalBytes;

  /** An offline zone in which it may have had frames, or -1. */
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

  /** Returns whether its extents are few enough to be worth their place in the journal. */
  synchronized boolean isCompact() {
    return extents.size() <= BASE_EXTENT_LIMIT + stored() / (4 << 10);
  }

  synchronized List<Extent> extents() {
    return List.copyOf(extents);
  }

  /** Returns a little more than its entry takes in the journal. */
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

  /** Puts a copy in place of the start of an extent, or of all of it. */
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

  /** Starts a tail, whose bytes change only under this object's monitor. */
  synchronized AppendBuffer newBuffer(int header, int blockSize) {
    buffer = new AppendBuffer(header, blockSize);
    return buffer;
  }

  /** Lets go of the tail's memory, unless a reader could still want what it holds. */
  synchronized void dropBufferIfEmpty() {
    if (buffer != null && buffer.size() == 0) {
      buffer = null;
    }
  }

  /** Copies bytes that are all in the tail, or returns false. */
  synchronized boolean readBuffered(long position, byte[] into, int offset, int length) {
    long from = position - stored();
    if (buffer == null || from < 0 || from + length > buffer.size()) {
      return false;
    }
    buffer.copy((int) from, into, offset, length);
    return true;
  }
}
