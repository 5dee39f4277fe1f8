package dev.tegula.internal.blob;

import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.key.BlobHandle;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link BlobFileMetadata} and its file, which is opened when first needed.
 *
 * <p>Any thread may read, while a pinned view keeps the file from being closed. The monitor guards
 * opening and closing.
 */
public final class BlobFile implements BlobSource, AutoCloseable {
  /** Receives the keys of a file. */
  public interface KeyVisitor {
    void visit(long sequence, byte[] key);
  }

  private final BlobFileMetadata run;
  private final FileLocation origin;
  private final PageFaultDetector pageFaults;
  private final Supplier<BlobFileLayout> opener;
  private volatile @Nullable BlobFileLayout layout;

  BlobFile(
      BlobFileMetadata run,
      FileLocation origin,
      Supplier<BlobFileLayout> opener,
      PageFaultDetector pageFaults) {
    this.pageFaults = pageFaults;
    this.run = run;
    this.origin = origin;
    this.opener = opener;
  }

  public BlobFileMetadata run() {
    return run;
  }

  @Override
  public byte[] read(byte[] key, BlobHandle handle) {
    BlobFileLayout open = layout();
    FileContent content = open.content();
    try {
      long began = pageFaults.begin();
      long position = open.locate(handle);
      byte[] value =
          content.mapping() == null || pageFaults.isCold()
              ? BlobReader.from(content.file(), origin, position, run.bytes(), key, handle)
              : BlobReader.from(content::read, origin, position, run.bytes(), key, handle);
      pageFaults.end(began, value.length);
      return value;
    } catch (RuntimeException | InternalError e) {
      content.requireIntact();
      throw e;
    }
  }

  @Override
  public void warm(int keyLength, BlobHandle handle, byte[] scratch) {
    BlobFileLayout open = layout();
    long position = open.locate(handle);
    open.content().requireIntact();
    BlobReader.warm(open.content().file(), Math.max(position, 0), keyLength, handle, scratch);
  }

  /** Visits the key of each value, and perhaps of other writes, in the order of their numbers. */
  public void forEachKey(KeyVisitor visitor) {
    layout().forEachKey(visitor);
  }

  BlobFileLayout layout() {
    BlobFileLayout open = layout;
    return open == null ? open() : open;
  }

  private synchronized BlobFileLayout open() {
    BlobFileLayout open = layout;
    if (open == null) {
      open = opener.get();
      layout = open;
    }
    return open;
  }

  @Override
  public synchronized void close() {
    BlobFileLayout open = layout;
    layout = null;
    if (open != null) {
      open.close();
    }
  }
}
