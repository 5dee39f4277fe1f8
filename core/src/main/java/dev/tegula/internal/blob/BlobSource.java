package dev.tegula.internal.blob;

import dev.tegula.internal.key.BlobHandle;

/** A file of blobs. A read state that has it must be pinned while it is read. */
public interface BlobSource {
  /** Returns a value, checked against its key and its checksum. */
  byte[] read(byte[] key, BlobHandle handle);

  /** Brings a blob into the page cache, by reading {@code length} bytes from its key on. */
  void warm(BlobHandle handle, byte[] scratch, int length);
}
