package dev.tegula.internal.io.directory;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A directory of any file system, such as that of an object store. It writes each file once from
 * its start, and uses no links, locks or mappings. Unlike a store's own storage, it lets an
 * interrupt end a transfer.
 */
public final class PortableStorage implements Storage {
  private final Path directory;

  public PortableStorage(Path directory) {
    this.directory = directory.toAbsolutePath();
  }

  private boolean isLocal() {
    return directory.getFileSystem().equals(FileSystems.getDefault());
  }

  @Override
  public List<String> list() {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> !Clutter.includes(name))
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw IoErrors.of("list", directory, e);
    } catch (UncheckedIOException e) {
      throw IoErrors.of("list", directory, requireNonNull(e.getCause()));
    }
  }

  /** Only creates the directory. */
  @Override
  public void lock() {
    if (isLocal()) {
      DirectoryStorage.createDurably(directory);
    } else {
      IoErrors.run("create", directory, () -> Files.createDirectories(directory));
    }
  }

  private static SeekableByteChannel channel(String action, Path path, OpenOption... options) {
    try {
      return Files.newByteChannel(path, options);
    } catch (NoSuchFileException e) {
      throw new CorruptionException(path + " is missing.", e);
    } catch (IOException e) {
      throw IoErrors.of(action, path, e);
    }
  }

  /** An object store keeps a file only once it has been closed. */
  @Override
  public WritableFile create(String name, Placement placement) {
    Path path = directory.resolve(name);
    return new Output(
        path,
        channel(
            "create",
            path,
            StandardOpenOption.CREATE,
            StandardOpenOption.TRUNCATE_EXISTING,
            StandardOpenOption.WRITE));
  }

  @Override
  public ReadableFile open(String name) {
    Path path = directory.resolve(name);
    try {
      return new Input(path, Files.size(path));
    } catch (NoSuchFileException e) {
      throw new CorruptionException(path + " is missing.", e);
    } catch (IOException e) {
      throw IoErrors.of("measure", path, e);
    }
  }

  /**
   * An object store copies the file instead, and the copy appears whole. It refuses to replace a
   * file.
   */
  @Override
  public void rename(String from, String to) {
    IoErrors.run(
        "rename",
        directory.resolve(from),
        () -> Files.move(directory.resolve(from), directory.resolve(to)));
  }

  @Override
  public void delete(String name) {
    IoErrors.run(
        "delete", directory.resolve(name), () -> Files.deleteIfExists(directory.resolve(name)));
  }

  @Override
  public void syncNames() {
    if (isLocal()) {
      Descriptor.syncDirectory(directory);
    }
  }

  @Override
  public WritableFile reopen(String name, Placement placement) {
    throw new UnsupportedOperationException("Files are written once.");
  }

  @Override
  public void truncate(String name, long size) {
    throw new UnsupportedOperationException("Files are written once.");
  }

  @Override
  public String location() {
    return directory.toString();
  }

  @Override
  public void close() {}

  private record Output(Path path, SeekableByteChannel channel) implements WritableFile {
    @Override
    public void append(byte[] bytes, int offset, int length) {
      ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length);
      while (rest.hasRemaining()) {
        IoErrors.run("write", path, () -> channel.write(rest));
      }
    }

    @Override
    public void flush() {}

    @Override
    public void sync() {
      if (channel instanceof FileChannel file) {
        IoErrors.run("sync", path, () -> file.force(false));
      }
    }

    @Override
    public void close() {
      IoErrors.run("close", path, channel::close);
    }
  }

  /** It opens the file at the first read, since some providers then fetch all of it. */
  private static final class Input implements ReadableFile {
    private final Path path;
    private final long size;
    private @Nullable SeekableByteChannel channel;

    Input(Path path, long size) {
      this.path = path;
      this.size = size;
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public synchronized void read(long position, byte[] into, int offset, int length) {
      channel = channel == null ? channel("open", path, StandardOpenOption.READ) : channel;
      try {
        if (channel.position() != position) {
          channel.position(position);
        }
        for (ByteBuffer rest = ByteBuffer.wrap(into, offset, length); rest.hasRemaining(); ) {
          if (channel.read(rest) < 0) {
            throw new CorruptionException(path + " is cut short.");
          }
        }
      } catch (IOException e) {
        throw IoErrors.of("read", path, e);
      }
    }

    @Override
    public Optional<Mapping> map(long position, int length) {
      return Optional.empty();
    }

    @Override
    public synchronized void close() {
      if (channel != null) {
        IoErrors.run("close", path, channel::close);
      }
    }
  }
}
