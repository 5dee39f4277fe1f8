package dev.tegula.internal.io.directory;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import dev.tegula.StoreException;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One file for each name, in a directory that is created on locking. */
public final class DirectoryStorage implements Storage {
  private final Path directory;
  private final boolean readOnly;
  private final boolean follows;
  private final FileMapper mapper = new FileMapper();

  private @Nullable DirectoryLock lock;

  public DirectoryStorage(Path directory) {
    this(directory, false);
  }

  /** Read-only storage ignores deletions, and refuses every other change. */
  public DirectoryStorage(Path directory, boolean readOnly) {
    this(directory, readOnly, false);
  }

  private DirectoryStorage(Path directory, boolean readOnly, boolean follows) {
    this.readOnly = readOnly;
    this.follows = follows;
    checkArgument(
        directory.getFileSystem().equals(FileSystems.getDefault()),
        "%s is not on the default file system, which a store needs in order to map its files.",
        directory.toUri());
    this.directory = directory.toAbsolutePath();
  }

  public static Storage at(String directory, boolean readOnly) {
    return new DirectoryStorage(Path.of(directory), readOnly);
  }

  /**
   * Returns read-only storage that needs no lock, and whose open files stay readable when the
   * writer deletes or replaces them.
   */
  public static Storage toFollow(Path directory) {
    return new DirectoryStorage(directory, true, /* follows= */ true);
  }

  /** Returns whether two paths lead to one directory, by whatever links. */
  public static boolean isSame(String one, String other) {
    try {
      return Files.isSameFile(Path.of(one), Path.of(other));
    } catch (IOException e) {
      return false;
    }
  }

  /** Returns a path in the form that means the same from any working directory. */
  public static String absolute(String directory) {
    return Path.of(directory).toAbsolutePath().toString();
  }

  @Override
  public List<String> list() {
    if (Files.notExists(directory)) {
      return List.of();
    }
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new StoreException(directory + " is a file. Name a directory for the store.");
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> !DirectoryLock.owns(name) && !Clutter.includes(name))
          .toList();
    } catch (IOException e) {
      throw IoErrors.of("list", directory, e);
    } catch (UncheckedIOException e) {
      throw IoErrors.of("list", directory, requireNonNull(e.getCause()));
    }
  }

  @Override
  public void lock() {
    if (readOnly) {
      lock = DirectoryLock.acquire(directory, true);
      return;
    }
    createDurably(directory);
    Path parent = directory.getParent();
    if (parent != null && Files.isReadable(parent) && list().isEmpty()) {
      Descriptor.syncDirectory(parent); // Whoever made the directory may not have synced its name.
    }
    lock = DirectoryLock.acquire(directory, false);
  }

  static void createDurably(Path directory) {
    Path parent = directory.getParent();
    if (parent == null || Files.isDirectory(directory)) {
      return;
    }
    createDurably(parent);
    IoErrors.run("create", directory, () -> Files.createDirectories(directory));
    Descriptor.syncDirectory(parent);
  }

  @Override
  public WritableFile create(String name, Placement placement) {
    Descriptor file = Descriptor.create(writablePath(name));
    if (placement instanceof Placement.Log) {
      return new MappedAppender(file, mapper);
    }
    return new FileAppender(file, 0, /* hugePages= */ !(placement instanceof Placement.Manifest));
  }

  @Override
  public WritableFile reopen(String name, Placement placement) {
    Descriptor file = Descriptor.reopen(writablePath(name));
    try {
      return new FileAppender(file, file.size(), /* hugePages= */ false);
    } catch (RuntimeException e) {
      Cleanup.after(e, file::close);
      throw e;
    }
  }

  @Override
  public void truncate(String name, long size) {
    try (Descriptor file = Descriptor.reopen(writablePath(name))) {
      file.truncate(size);
    }
  }

  @Override
  public ReadableFile open(String name) {
    Path path = directory.resolve(name);
    return follows ? new FollowedFile(path, mapper) : new DirectoryFile(path, mapper);
  }

  @Override
  public void rename(String from, String to) {
    Path source = writablePath(from);
    IoErrors.run("rename", source, () -> Files.move(source, directory.resolve(to), ATOMIC_MOVE));
  }

  @Override
  public void delete(String name) {
    if (!readOnly) {
      Path path = directory.resolve(name);
      IoErrors.run("delete", path, () -> Files.deleteIfExists(path));
    }
  }

  @Override
  public boolean link(String name, Storage into) {
    if (!(into instanceof DirectoryStorage other)) {
      return false;
    }
    try {
      Files.createLink(other.writablePath(name), directory.resolve(name));
      return true;
    } catch (IOException | UnsupportedOperationException e) {
      return false; // For example, the two are on different file systems.
    }
  }

  private Path writablePath(String name) {
    if (readOnly) {
      throw new StoreException(
          directory + " is open only for reading. Unset read.only to change it.");
    }
    return directory.resolve(name);
  }

  @Override
  public void syncNames() {
    Descriptor.syncDirectory(directory);
  }

  @Override
  public long freeBytes() {
    File volume = directory.toFile();
    long usable = volume.getUsableSpace();
    // Some network and user-space file systems report no size at all.
    return usable == 0 && volume.getTotalSpace() == 0 ? Long.MAX_VALUE : usable;
  }

  @Override
  public String location() {
    return directory.toString();
  }

  @Override
  public void close() {
    mapper.close();
    if (lock != null) {
      lock.close();
      lock = null;
    }
  }
}
