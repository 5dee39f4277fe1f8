package dev.tegula.internal.values;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.Origin;
import dev.tegula.spi.ReadableFile;
import java.util.Arrays;

/** Reading a value that follows its key in a file. */
final class Fetch {
  /** Up to this size a second system call costs more than a copy, and sets off read-ahead. */
  private static final int MAX_COPIED = 32 << 10;

  private Fetch() {}

  /** Fills an array from a position. */
  interface Reader {
    void read(long position, byte[] into);
  }

  /** Reads a value by position, and checks it. */
  static byte[] from(
      ReadableFile file, Origin origin, long position, long limit, byte[] key, Address address) {
    if (address.length() > MAX_COPIED) {
      return from(
          (at, into) -> file.read(at, into, 0, into.length), origin, position, limit, key, address);
    }
    requireWithin(origin, position, limit, key, address);
    byte[] both = new byte[key.length + address.length()];
    file.read(position, both, 0, both.length);
    return checked(
        both, Arrays.copyOfRange(both, key.length, both.length), origin, position, key, address);
  }

  /** Reads the key and the value apart, and checks them. */
  static byte[] from(
      Reader reader, Origin origin, long position, long limit, byte[] key, Address address) {
    requireWithin(origin, position, limit, key, address);
    byte[] stored = new byte[key.length];
    byte[] value = new byte[address.length()];
    reader.read(position, stored);
    reader.read(position + key.length, value);
    return checked(stored, value, origin, position, key, address);
  }

  private static void requireWithin(
      Origin origin, long position, long limit, byte[] key, Address address) {
    if (position < 0
        || address.length() < 0
        || address.length() > Batch.MAX_VALUE
        || position > limit - key.length - address.length()) {
      throw origin.damaged(position, "a value's address leads outside the file");
    }
  }

  private static byte[] checked(
      byte[] stored, byte[] value, Origin origin, long position, byte[] key, Address address) {
    if (!Arrays.equals(stored, 0, key.length, key, 0, key.length)) {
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
