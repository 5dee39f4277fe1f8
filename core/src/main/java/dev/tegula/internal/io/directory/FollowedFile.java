package dev.tegula.internal.io.directory;

import com.google.common.primitives.Ints;
import dev.tegula.internal.io.CannotFollowException;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * A file of a store that another process is writing. It keeps its descriptor until it is closed, so
 * it stays readable when the writer deletes or replaces it.
 */
final class FollowedFile implements ReadableFile {
  /** Half of what the process may open, which leaves the rest to the application. */
  private static final int LIMIT = Ints.saturatedCast(Descriptor.limit() / 2);

  private static final Semaphore DESCRIPTORS = new Semaphore(LIMIT);

  private final Descriptor descriptor;
  private final FileMapper mapper;
  private final long size;

  FollowedFile(Path path, FileMapper mapper) {
    if (!DESCRIPTORS.tryAcquire()) {
      throw new CannotFollowException(
          "Following the store in %s would hold more than %s files open, which is half of this process's limit. Raise ulimit -n."
              .formatted(path.getParent(), LIMIT));
    }
    Descriptor opened = null;
    try {
      opened = Descriptor.open(path);
      this.size = opened.size();
    } catch (RuntimeException | Error e) {
      DESCRIPTORS.release();
      if (opened != null) {
        Cleanup.after(e, opened::close);
      }
      throw e;
    }
    this.descriptor = opened;
    this.mapper = mapper;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void read(long position, byte[] into, int offset, int length) {
    descriptor.read(position, into, offset, length);
  }

  /**
   * Mapping goes by name, so a deleted file is read by position. On Windows a mapping would keep
   * the writer from deleting it.
   */
  @Override
  public Optional<Mapping> map(long position, int length) {
    return Descriptor.WINDOWS
        ? Optional.empty()
        : mapper.forReading(descriptor.path(), position, length);
  }

  @Override
  public void close() {
    DESCRIPTORS.release();
    descriptor.close();
  }
}
