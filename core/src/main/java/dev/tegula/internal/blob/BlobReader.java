package dev.tegula.internal.blob;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.spi.ReadableFile;
import java.util.Arrays;

/** Reads and checks a blob, which follows its key at a position in either format of file. */
record BlobReader(FileLocation origin, long position, BlobHandle handle) {
  /** Up to this size key and value are read in one call. A second would trigger read-ahead. */
  private static final int MAX_COPIED = 32 << 10;

  /** Fills an array from a position. */
  interface Source {
    void read(long position, byte[] into);
  }

  static BlobReader at(
      FileLocation origin, long position, long fileSize, int keyLength, BlobHandle handle) {
    if (position < 0
        || handle.length() < 0
        || handle.length() > Batch.MAX_VALUE
        || position > fileSize - keyLength - handle.length()) {
      throw origin.damaged(position, "a blob handle leads outside the file");
    }
    return new BlobReader(origin, position, handle);
  }

  byte[] readByPosition(ReadableFile file, byte[] key) {
    if (handle.length() > MAX_COPIED) {
      return readApart((at, into) -> file.read(at, into, 0, into.length), key);
    }
    byte[] both = new byte[key.length + handle.length()];
    file.read(position, both, 0, both.length);
    return checked(key, both, Arrays.copyOfRange(both, key.length, both.length));
  }

  byte[] readApart(Source source, byte[] key) {
    byte[] storedKey = new byte[key.length];
    byte[] value = new byte[handle.length()];
    source.read(position, storedKey);
    source.read(position + key.length, value);
    return checked(key, storedKey, value);
  }

  private byte[] checked(byte[] key, byte[] storedKey, byte[] value) {
    if (!Arrays.equals(storedKey, 0, key.length, key, 0, key.length)) {
      throw origin.damaged(position, "a value is under the wrong key");
    }
    if (Checksum.of(value, 0, value.length) != handle.checksum()) {
      throw origin.damaged(position, "a value fails its checksum");
    }
    return value;
  }
}
