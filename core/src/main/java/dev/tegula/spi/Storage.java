package dev.tegula.spi;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.StoreLockedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A flat set of named, append-only files: the engine's only way to persist data, like LevelDB's
 * {@code Env}.
 *
 * <p>Implementations are thread-safe, and ignore interrupts without clearing them. Any method here
 * or on a file reports failure with a {@link StoreException} that names the file, and lack of space
 * with a {@link StoreFullException}.
 */
public interface Storage extends AutoCloseable {
  /** Returns the storage that keeps each file in a directory, for others to build on. */
  static Storage directory(Path path) {
    return directory(path, Setting::defaultValue);
  }

  /** Returns directory storage that honours {@link StorageProvider#READ_ONLY}. */
  static Storage directory(Path path, Settings settings) {
    try {
      // The engine implements this package, so the package finds it by name and never imports it.
      return Class.forName("dev.tegula.internal.io.directory.DirectoryProvider")
          .asSubclass(StorageProvider.class)
          .getConstructor()
          .newInstance()
          .open(path, settings);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The directory storage is missing from tegula-core.", e);
    }
  }

  /**
   * Returns the names present, whoever made them. Before {@link #lock} it changes nothing, though
   * it may take the lock of a storage that exists already.
   */
  List<String> list();

  /**
   * Creates the storage if it is missing, and takes it for this instance until {@link #close}.
   *
   * @throws StoreLockedException if another instance has it, in any process
   */
  void lock();

  /** Creates an empty file, replacing any of that name. */
  WritableFile create(String name, Placement placement);

  /**
   * Opens an existing file for appending after its last readable byte. No one else may be writing
   * it.
   */
  WritableFile reopen(String name, Placement placement);

  /**
   * Truncates a file to a size. No one may be reading or writing the bytes beyond it, and a crash
   * may bring them back, in any state.
   */
  void truncate(String name, long size);

  /**
   * Opens a file for reading. The engine may hold any number of files open.
   *
   * @throws CorruptionException if there is no such file
   */
  ReadableFile open(String name);

  /** Renames a file, which may be open for writing, atomically replacing any called {@code to}. */
  void rename(String from, String to);

  /** Hard-links a synced, immutable file into other storage. Returns false if it cannot. */
  default boolean link(String name, Storage into) {
    return false;
  }

  /** Deletes a closed file, if it exists. */
  void delete(String name);

  /** Syncs the directory: every earlier creation, rename and deletion survives power loss. */
  void syncNames();

  /**
   * Returns how many more bytes could be written now, or {@code Long.MAX_VALUE} if that is unknown.
   * The engine refuses puts a little before this runs out, so that deletes still have room. It must
   * be quick and must not fail. Storage with {@link #zones} is not asked.
   */
  default long freeBytes() {
    return Long.MAX_VALUE;
  }

  /** Returns the zones that hold the files, if there are any. The storage must be locked. */
  default Optional<Zones> zones() {
    return Optional.empty();
  }

  /** Returns where this storage is, for messages and meters. */
  String location();

  /** Releases the lock and all else that is held. */
  @Override
  void close();
}
