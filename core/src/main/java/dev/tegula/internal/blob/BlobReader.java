package dev.tegula.internal.blob;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.spi.ReadableFile;
import java.util.Arrays;

/** Reads and checks a blob, which follows its key at a position in either format of file. */
record BlobReader(FileLocation origin, long position, int packedLength, BlobHandle handle) {
  /**
   * A value up to this size is read in one call with its key, since a second call would trigger
   * readahead.
   */
  private static final int MAX_COPIED = 32 << 10;

  /** Fills an array from a position. */
  interface Source {
    void read(long position, byte[] into);
  }

  static BlobReader at(
      FileLocation origin, long location, long fileSize, int keyLength, BlobHandle handle) {
    BlobReader blob =
        new BlobReader(
            origin, BlobLocation.offset(location), BlobLocation.packedLength(location), handle);
    if (handle.length() < 0
        || handle.length() > Batch.MAX_VALUE
        || blob.position > fileSize - keyLength - blob.storedLength()) {
      throw origin.damaged(
          location == BlobLocation.NONE ? 0 : blob.position,
          "a blob handle points outside the file");
    }
    return blob;
  }

  private int storedLength() {
    return packedLength == 0 ? handle.length() : packedLength;
  }

  byte[] readByPosition(ReadableFile file, byte[] key) {
    if (storedLength() > MAX_COPIED) {
      return readApart((at, into) -> file.read(at, into, 0, into.length), key);
    }
    byte[] both = new byte[key.length + storedLength()];
    file.read(position, both, 0, both.length);
    return checked(key, both, Arrays.copyOfRange(both, key.length, both.length));
  }

  byte[] readApart(Source source, byte[] key) {
    byte[] storedKey = new byte[key.length];
    byte[] value = new byte[storedLength()];
    source.read(position, storedKey);
    source.read(position + key.length, value);
    return checked(key, storedKey, value);
  }

  private byte[] checked(byte[] key, byte[] storedKey, byte[] stored) {
    if (!Arrays.equals(storedKey, 0, key.length, key, 0, key.length)) {
      throw origin.damaged(position, "a value is under the wrong key");
    }
    byte[] value = packedLength == 0 ? stored : unpack(stored);
    if (Checksum.of(value, 0, value.length) != handle.checksum()) {
      throw origin.damaged(position, "a value fails its checksum");
    }
    return value;
  }

  private byte[] unpack(byte[] packed) {
    try {
      return CompressedBlob.unpack(packed, handle.length());
    } catch (IllegalArgumentException e) {
      throw origin.damaged(position, "a value cannot be decompressed");
    }
  }
}
