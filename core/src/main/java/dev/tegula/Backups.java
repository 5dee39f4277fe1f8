package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.backup.BackupDirectory;
import dev.tegula.internal.backup.Transfer;
import dev.tegula.internal.io.directory.PortableStorage;
import dev.tegula.internal.tools.CopyTarget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A directory of incremental backups, of one store or several.
 *
 * <pre>{@code
 * Backups backups = Backups.at(Path.of("backups"));
 * Backup made = backups.take(store);
 * backups.restore(made.id(), Path.of("restored"));
 * }</pre>
 *
 * <p>The directory may be on any file system, such as an object store's, since no links, locks or
 * appends are used. For the same reason, run only one {@link #take} or {@link #prune} on it at a
 * time. A crash or a full disk in any method leaves the earlier backups whole. Interrupting a call
 * may end it with a {@link StoreException}.
 *
 * <p>This object is immutable, and needs no closing.
 */
public final class Backups {
  /**
   * Receives the progress of a backup, verification or restore, on the thread that runs it. An
   * exception thrown here aborts that call.
   */
  @FunctionalInterface
  public interface Progress {
    /** Receives the bytes done so far, including those that needed no copying, and the total. */
    void update(long doneBytes, long totalBytes);
  }

  private final BackupDirectory directory;
  private final long bytesPerSecond;
  private final Progress progress;

  private Backups(BackupDirectory directory, long bytesPerSecond, Progress progress) {
    this.directory = directory;
    this.bytesPerSecond = bytesPerSecond;
    this.progress = progress;
  }

  /** Returns the backups in a directory, which the first {@link #take} creates. */
  public static Backups at(Path directory) {
    return new Backups(
        new BackupDirectory(new PortableStorage(Arguments.present(directory, "directory"))),
        Long.MAX_VALUE,
        (done, total) -> {});
  }

  /** Returns the same backups, with a limit on how fast each call copies or checks them. */
  public Backups withRateLimit(long bytesPerSecond) {
    checkArgument(bytesPerSecond > 0, "A rate limit must be positive, not %s.", bytesPerSecond);
    return new Backups(directory, bytesPerSecond, progress);
  }

  /** Returns the same backups, with a listener for the progress of each call. */
  public Backups withProgress(Progress progress) {
    return new Backups(directory, bytesPerSecond, Arguments.present(progress, "progress"));
  }

  private Transfer newTransfer() {
    return new Transfer(bytesPerSecond, progress::update);
  }

  /**
   * Backs up every keyspace of a store, including all writes made before the call. A {@linkplain
   * Store#follow follower} is backed up as of its last refresh. Only data that the directory lacks
   * is copied. Reads and writes continue meanwhile.
   */
  public Backup take(Store store) {
    return new Backup(directory.take(Arguments.present(store, "store").engine, newTransfer()));
  }

  /**
   * Returns the backups, oldest first. One whose description is damaged is left out, with a warning
   * in the log.
   */
  public List<Backup> list() {
    List<Backup> backups = new ArrayList<>();
    directory.forEach(manifest -> backups.add(new Backup(manifest)));
    return List.copyOf(backups);
  }

  /**
   * Reads a backup, and checks that it is all there and as it was copied.
   *
   * @throws CorruptionException for the first damage found
   * @throws IllegalArgumentException if there is no such backup
   */
  public void verify(long id) {
    directory.verify(List.of(id), newTransfer());
  }

  /** Verifies every backup as {@link #verify(long)} does, reading shared files only once. */
  public void verify() {
    directory.verify(directory.ids(), newTransfer());
  }

  /**
   * Restores a backup as a new, durable store. A restore that fails or is interrupted leaves
   * nothing that opens as a store.
   *
   * @param path a new or empty directory, or a formatted drive
   * @throws CorruptionException if the backup is damaged
   * @throws IllegalArgumentException if there is no such backup
   */
  public void restore(long id, Path path) {
    Arguments.present(path, "path");
    directory.restore(id, options -> CopyTarget.at(path, options), newTransfer());
  }

  /**
   * Deletes all but the newest {@code keep} backups of each store, and the leftovers of failed
   * backups. A restored store and its original count as one store.
   *
   * @return how many backups were deleted
   * @throws CorruptionException if the description of any backup is damaged, in which case nothing
   *     is deleted
   */
  public int prune(int keep) {
    checkArgument(keep >= 0, "The number of backups to keep must be zero or more, not %s.", keep);
    return directory.prune(keep);
  }
}
