package dev.tegula.internal.table;

import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.Origin;
import java.nio.ByteBuffer;

/** Where a table's bytes are read from. Nothing leaves a source unchecked. */
sealed interface Source extends Entry.Backing, AutoCloseable
    permits MappedSource, PositionalSource {
  /** Returns the index and filter, which stay valid until close. */
  ByteBuffer metadata(long offset, int length);

  /** Points the view at a block, which stays valid until close. */
  void load(int number, long start, long end, Block into);

  @Override
  void close();

  static void verify(ByteBuffer bytes, int start, int length, Origin origin, long offset) {
    if (Checksum.of(bytes, start, length) != bytes.getInt(start + length)) {
      throw origin.damaged(offset, "the " + length + " bytes there fail their checksum");
    }
  }

  static void verifyBlock(
      ByteBuffer bytes, int start, int end, Block into, Origin origin, long offset) {
    verify(bytes, start, end - start - Integer.BYTES, origin, offset);
    into.reset(bytes, start, end);
    try {
      into.check(origin);
    } catch (IllegalArgumentException e) {
      throw origin.damaged(offset, e.getMessage());
    }
  }
}
