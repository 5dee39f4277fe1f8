package dev.tegula.zoned.volume;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The checksum of this module's formats, and the exceptions for data that cannot be read. */
public final class Integrity {
  private Integrity() {}

  /** Returns the CRC32C of some bytes. */
  public static int checksum(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }

  public static CorruptionException damaged(String origin, long offset, String what) {
    return lost(origin + " is damaged at offset " + offset + ": " + what);
  }

  /**
   * Returns an exception that gives the finding and the remedy. The finding is a sentence without
   * its full stop.
   */
  public static CorruptionException lost(String finding) {
    return new CorruptionException(
        finding
            + ". Restore the store from a backup, or run 'tegula salvage' to copy what is readable.");
  }

  /** Returns the exception for intact data that a later release wrote. */
  public static StoreException unknown(String origin, @Nullable String feature) {
    return new StoreException(
        origin
            + " uses "
            + feature
            + ", which this release does not know. Upgrade Tegula to open it.");
  }
}
