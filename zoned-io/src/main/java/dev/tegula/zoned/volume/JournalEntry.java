package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import java.util.List;

/**
 * The journal's record of one file name. A later entry for the name replaces it.
 *
 * <pre>
 * entry:   name | 0 (gone)
 *          name | 1 | placement | count | (position, zone, offset, length)...
 *          name | 2 | placement | salt u64 | count | (zone, offset)...
 * </pre>
 *
 * <p>Numbers are varints. A name is its length followed by its UTF-8 bytes.
 */
sealed interface JournalEntry {
  String name();

  /** The file was deleted or renamed. */
  record Deleted(String name) implements JournalEntry {}

  /** A file whose extents are all listed. */
  record ByExtents(String name, Placement placement, List<StoredExtent> pieces)
      implements JournalEntry {}

  /**
   * A WAL or manifest file whose extents recovery must find, by scanning zones for its {@link
   * Frame}s.
   */
  record ByFrames(String name, Placement placement, long salt, List<FrameStart> frameStarts)
      implements JournalEntry {}

  /** An {@link Extent} as it is stored, with its zone as a number. */
  record StoredExtent(long position, int zone, long offset, long length) {}

  /** The offset of a file's first frame in one zone. */
  record FrameStart(int zone, long offset) {}
}
