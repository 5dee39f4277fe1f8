package dev.tegula.internal.blob;

import dev.tegula.internal.io.ContentReader;
import dev.tegula.internal.key.BlobHandle;

/** How an open value file finds its values. */
sealed interface BlobFileLayout extends ContentReader permits WalBlobLayout, IndexedBlobLayout {

  /** Returns where the key of a value is, or -1 if the file does not have it. */
  long locate(BlobHandle handle);

  /** Visits the key of each value, and perhaps of other writes, in the order of their numbers. */
  void forEachKey(BlobFile.KeyVisitor visitor);
}
