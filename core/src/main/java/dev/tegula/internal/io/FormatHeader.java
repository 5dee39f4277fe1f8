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
  LOG("TegulaLg"),
  MANIFEST("TegulaMf"),
  TABLE("TegulaTb"),
  HASHED("TegulaHt"),
  CLUSTER("TegulaBc"),
  VALUES("TegulaVl"),
  BACKUP("TegulaBk");

  /** The version that is written. All earlier ones are read too. */
  public static final int VERSION = 2;

  public static final int SIZE = 16;

  private static final int VERSION_AT = 8;
  private static final int CHECKSUM_AT = 12;

  private final long magic;

  FormatHeader(String magic) {
    this.magic = Bytes.getLong(magic.getBytes(UTF_8), 0);
  }

  public void writeTo(Encoder out) {
    int at = out.size();
    out.putLong(magic);
    out.putInt(VERSION);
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
    int found = versionAt(bytes, at);
    if (found < 1 || found > VERSION) {
      throw origin.unknown(name().toLowerCase(Locale.ROOT) + " format version " + found);
    }
    return true;
  }

  /** Returns the version in the format header that is at an index. */
  public static int versionAt(byte[] bytes, int at) {
    return Bytes.getInt(bytes, at + VERSION_AT);
  }
}
