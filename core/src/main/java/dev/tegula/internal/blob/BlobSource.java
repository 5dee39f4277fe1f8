package dev.tegula.internal.blob;

import dev.tegula.internal.key.BlobHandle;

/** A file of values that are kept out of the tree. It must be pinned while it is read. */
public interface BlobSource {
  /** Returns a value, checked against its key and its checksum. */
  byte[] read(byte[] key, BlobHandle handle);

  /** Brings a value into the page cache, through a buffer whose contents mean nothing after. */
  void warm(int keyLength, BlobHandle handle, byte[] scratch);
}
