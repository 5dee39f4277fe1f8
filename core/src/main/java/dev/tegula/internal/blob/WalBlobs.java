package dev.tegula.internal.blob;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.ReadableFile;
import org.jspecify.annotations.Nullable;

/**
 * The blobs of one generation of memtables, read by position from a WAL segment that may still be
 * growing. The monitor guards opening the file. Once open, the file is not deleted until the last
 * memtable closes this object.
 */
public final class WalBlobs implements BlobSource, AutoCloseable {
  private final WalFiles files;
  private final long segment;
  private final FileLocation origin;
  private volatile @Nullable ReadableFile file;
  private int users;

  public WalBlobs(WalFiles files, long segment) {
    this.files = files;
    this.segment = segment;
    this.origin = files.origin(segment);
  }

  /** Adds a user, who must close it, and returns this. */
  public synchronized WalBlobs retain() {
    users++;
    return this;
  }

  public long segment() {
    return segment;
  }

  /** Opens the file, which must be done before the WAL discards the segment. */
  public ReadableFile hold() {
    ReadableFile open = file;
    return open == null ? open() : open;
  }

  private synchronized ReadableFile open() {
    ReadableFile open = file;
    if (open == null) {
      open = files.open(segment);
      files.retain(segment);
      file = open;
    }
    return open;
  }

  @Override
  public byte[] read(byte[] key, BlobHandle handle) {
    return BlobReader.at(origin, handle.offset(), Long.MAX_VALUE, key.length, handle)
        .readByPosition(hold(), key);
  }

  @Override
  public void warm(BlobHandle handle, byte[] scratch, int length) {
    hold().read(handle.offset(), scratch, 0, length);
  }

  @Override
  public synchronized void close() {
    ReadableFile open = file;
    if (--users <= 0 && open != null) {
      file = null;
      open.close();
      files.release(segment);
    }
  }
}
