package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import java.util.List;

/**
 * What the journal says of one name.
 *
 * <pre>
 * entry:   name | 0 (gone)
 *          name | 1 | placement | count | (position, zone, offset, length)...
 *          name | 2 | placement | salt u64 | count | (zone, offset)...
 * </pre>
 *
 * <p>Numbers are varints, and a name is its length and then UTF-8.
 */
sealed interface JournalEntry {
  String name();

  /** There is no such file any more. */
  record Deleted(String name) implements JournalEntry {}

  /** A file whose bytes are at known places. */
  record ByExtents(String name, Placement placement, List<StoredExtent> pieces)
      implements JournalEntry {}

  /** A file whose frames must be looked for. */
  record ByFrames(String name, Placement placement, long salt, List<FrameStart> frameStarts)
      implements JournalEntry {}

  /** An {@link Extent}, by the number of its zone. */
  record StoredExtent(long position, int zone, long offset, long length) {}

  /** Where a stream's first frame in a zone is. */
  record FrameStart(int zone, long offset) {}
}
