package dev.tegula;

import dev.tegula.internal.backup.BackupManifest;
import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** One backup in a directory of {@link Backups}. Immutable. */
public final class Backup {
  private final long id;
  private final String storeId;
  private final Instant time;
  private final long sequence;
  private final long bytes;
  private final long copiedBytes;

  Backup(BackupManifest manifest) {
    id = manifest.id();
    storeId = HexFormat.of().toHexDigits(manifest.state().storeId());
    time = manifest.time();
    sequence = manifest.position();
    bytes = manifest.bytes();
    copiedBytes = manifest.copiedBytes();
  }

  /** Returns its number in its directory. A later backup has a higher one. */
  public long id() {
    return id;
  }

  /**
   * Returns what tells its store from others in the directory. A restored store has that of its
   * original.
   */
  public String storeId() {
    return storeId;
  }

  /** Returns when it was begun, by the store's clock. */
  public Instant time() {
    return time;
  }

  /**
   * Returns the sequence number of its last commit, after which the original's {@link
   * Store#changes} can go on.
   */
  public long sequence() {
    return sequence;
  }

  /** Returns the size of the store that it restores. */
  public long bytes() {
    return bytes;
  }

  /** Returns how many of those bytes were copied for it. The directory had the others already. */
  public long copiedBytes() {
    return copiedBytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Backup that
        && id == that.id
        && storeId.equals(that.storeId)
        && time.equals(that.time)
        && sequence == that.sequence
        && bytes == that.bytes
        && copiedBytes == that.copiedBytes;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public String toString() {
    return "Backup[id=%s, time=%s, sequence=%s, bytes=%s, copiedBytes=%s]"
        .formatted(id, time, sequence, bytes, copiedBytes);
  }
}
