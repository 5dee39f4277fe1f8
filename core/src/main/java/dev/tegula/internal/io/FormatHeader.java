package dev.tegula.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.StoreException;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import java.util.Locale;

/**
 * The sixteen bytes that say what a file is: a magic number, a version, and a checksum of both, so
 * that damage is never mistaken for a later version.
 */
public enum FormatHeader {
  LOG("TegulaLg", 1),
  MANIFEST("TegulaMf", 1),
  TABLE("TegulaTb", 1),
  HASHED("TegulaHt", 1),
  CLUSTER("TegulaBc", 1),
  VALUES("TegulaVl", 1);

  public static final int SIZE = 16;

  private static final int VERSION_AT = 8;
  private static final int CHECKSUM_AT = 12;

  private final long magic;
  private final int version;

  FormatHeader(String magic, int version) {
    this.magic = Bytes.getLong(magic.getBytes(UTF_8), 0);
    this.version = version;
  }

  public void writeTo(Encoder out) {
    int at = out.size();
    out.putLong(magic);
    out.putInt(version);
    out.putInt(Checksum.of(out.array(), at, CHECKSUM_AT));
  }

  /**
   * Returns whether this format header is at an index, intact.
   *
   * @throws StoreException if it is, but with an unknown version
   */
  public boolean isAt(byte[] bytes, int at, FileLocation origin) {
    if (Bytes.getLong(bytes, at) != magic
        || Bytes.getInt(bytes, at + CHECKSUM_AT) != Checksum.of(bytes, at, CHECKSUM_AT)) {
      return false;
    }
    int found = Bytes.getInt(bytes, at + VERSION_AT);
    if (found != version) {
      throw origin.unknown(name().toLowerCase(Locale.ROOT) + " format version " + found);
    }
    return true;
  }
}
