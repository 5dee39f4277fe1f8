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

  /** Returns the backup's id within its directory. Later backups have higher ids. */
  public long id() {
    return id;
  }

  /**
   * Returns the id of the store that was backed up, which distinguishes the stores that share a
   * directory. A restored store keeps the id of its original.
   */
  public String storeId() {
    return storeId;
  }

  /** Returns when the backup began, by the store's clock. */
  public Instant time() {
    return time;
  }

  /**
   * Returns the sequence number of the last commit in the backup. Pass it to the original store's
   * {@link Store#changes} to read the later commits.
   */
  public long sequence() {
    return sequence;
  }

  /** Returns the size of the store that it restores. */
  public long bytes() {
    return bytes;
  }

  /** Returns how many bytes this backup had to copy. The rest were in the directory already. */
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
