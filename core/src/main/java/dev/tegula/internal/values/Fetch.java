package dev.tegula.internal.values;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.Origin;
import dev.tegula.spi.ReadableFile;
import java.util.Arrays;

/** Reading a value that follows its key in a file. */
final class Fetch {
  private Fetch() {}

  /** Fills an array from a position. */
  interface Reader {
    void read(long position, byte[] into);
  }

  static byte[] checked(
      Reader reader, Origin origin, long position, long limit, byte[] key, Address address) {
    int keyLength = key.length;
    if (position < 0
        || address.length() < 0
        || address.length() > Batch.MAX_VALUE
        || position > limit - keyLength - address.length()) {
      throw origin.damaged(position, "a value's address leads outside the file");
    }
    byte[] stored = new byte[keyLength];
    byte[] value = new byte[address.length()];
    reader.read(position, stored);
    reader.read(position + keyLength, value);
    if (!Arrays.equals(stored, key)) {
      throw origin.damaged(position, "a value is under the wrong key");
    }
    if (Checksum.of(value, 0, value.length) != address.checksum()) {
      throw origin.damaged(position, "a value fails its checksum");
    }
    return value;
  }

  static void warm(
      ReadableFile file, long position, int keyLength, Address address, byte[] scratch) {
    file.read(position, scratch, 0, Math.min(scratch.length, keyLength + address.length()));
  }
}
