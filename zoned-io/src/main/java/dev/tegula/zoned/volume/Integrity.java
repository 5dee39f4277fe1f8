package dev.tegula.zoned.volume;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The checksum of this module's formats, and the refusals of what cannot be read. */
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

  /** Says what is wrong, in a sentence without its full stop, and adds the remedy. */
  public static CorruptionException lost(String finding) {
    return new CorruptionException(finding + ". Restore the store from a backup.");
  }

  /** Refuses something that is intact, but from a later release. */
  public static StoreException unknown(String origin, @Nullable String feature) {
    return new StoreException(
        origin
            + " uses "
            + feature
            + ", which this release does not know. Upgrade Tegula to open it.");
  }
}
