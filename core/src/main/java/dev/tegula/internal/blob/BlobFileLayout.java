package dev.tegula.internal.blob;

import dev.tegula.internal.io.ContentReader;
import dev.tegula.internal.key.BlobHandle;

/** An open blob file, in one of its two formats. */
sealed interface BlobFileLayout extends ContentReader permits WalBlobLayout, IndexedBlobLayout {
  /** Returns a blob's {@link BlobLocation}. */
  long locate(BlobHandle handle);

  /** Visits each blob, in order of sequence number. */
  void forEach(BlobFile.Visitor visitor);
}
