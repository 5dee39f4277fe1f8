package dev.tegula.internal.values;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.format.Content;

/** How an open value file finds its values. */
sealed interface Layout extends AutoCloseable permits SegmentLayout, PackedLayout {
  Content content();

  /** Returns where the key of a value is, or -1 if the file does not have it. */
  long locate(Address address);

  /** Visits the key of each value, and perhaps of other writes, in the order of their numbers. */
  void forEachKey(ValueFile.KeyVisitor visitor);

  @Override
  void close();
}
