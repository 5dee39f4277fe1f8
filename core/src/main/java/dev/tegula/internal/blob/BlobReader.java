package dev.tegula.internal.blob;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.spi.ReadableFile;
import java.util.Arrays;

/** Reads and checks a blob, which follows its key in either format of file. */
final class BlobReader {
  /** Up to this size key and value are read in one call. A second would trigger read-ahead. */
  private static final int MAX_COPIED = 32 << 10;

  private BlobReader() {}

  /** Fills an array from a position. */
  interface Reader {
    void read(long position, byte[] into);
  }

  /** Reads a value by position, and checks it. */
  static byte[] from(
      ReadableFile file,
      FileLocation origin,
      long position,
      long limit,
      byte[] key,
      BlobHandle handle) {
    if (handle.length() > MAX_COPIED) {
      return from(
          (at, into) -> file.read(at, into, 0, into.length), origin, position, limit, key, handle);
    }
    requireWithin(origin, position, limit, key, handle);
    byte[] both = new byte[key.length + handle.length()];
    file.read(position, both, 0, both.length);
    return checked(
        both, Arrays.copyOfRange(both, key.length, both.length), origin, position, key, handle);
  }

  /** Reads the key and the value apart, and checks them. */
  static byte[] from(
      Reader reader,
      FileLocation origin,
      long position,
      long limit,
      byte[] key,
      BlobHandle handle) {
    requireWithin(origin, position, limit, key, handle);
    byte[] stored = new byte[key.length];
    byte[] value = new byte[handle.length()];
    reader.read(position, stored);
    reader.read(position + key.length, value);
    return checked(stored, value, origin, position, key, handle);
  }

  private static void requireWithin(
      FileLocation origin, long position, long limit, byte[] key, BlobHandle handle) {
    if (position < 0
        || handle.length() < 0
        || handle.length() > Batch.MAX_VALUE
        || position > limit - key.length - handle.length()) {
      throw origin.damaged(position, "a value's address leads outside the file");
    }
  }

  private static byte[] checked(
      byte[] stored,
      byte[] value,
      FileLocation origin,
      long position,
      byte[] key,
      BlobHandle handle) {
    if (!Arrays.equals(stored, 0, key.length, key, 0, key.length)) {
      throw origin.damaged(position, "a value is under the wrong key");
    }
    if (Checksum.of(value, 0, value.length) != handle.checksum()) {
      throw origin.damaged(position, "a value fails its checksum");
    }
    return value;
  }

  static void warm(
      ReadableFile file, long position, int keyLength, BlobHandle handle, byte[] scratch) {
    file.read(position, scratch, 0, Math.min(scratch.length, keyLength + handle.length()));
  }
}
