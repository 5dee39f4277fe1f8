package dev.tegula.internal.memtable;

import dev.tegula.internal.key.EntryCursor;
import org.jspecify.annotations.Nullable;

/** Walks {@link KeyNodes} in one direction. Zero is the end. */
interface NodeCursor {
  /** Seeks as {@link EntryCursor#seek} does. */
  int seek(byte @Nullable [] key);

  int next();
}
