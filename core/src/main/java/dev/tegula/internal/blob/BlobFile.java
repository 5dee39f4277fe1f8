package dev.tegula.internal.blob;

import dev.tegula.internal.cache.CachedFile;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.util.Cleanup;
import java.util.List;

/**
 * A blob file, which the table cache opens and closes. Any thread may read it, while a pinned read
 * state keeps it from being deleted.
 */
public final class BlobFile implements BlobSource, AutoCloseable {
  /** Receives the blobs of a file, without their values. */
  public interface Visitor {
    void visit(BlobRecord blob, byte[] key);
  }

  final CachedFile<BlobFileLayout> file;
  private final BlobFileMetadata metadata;
  private final PageFaultDetector pageFaults;
  private final Runnable afterClose;

  BlobFile(
      BlobFileMetadata metadata,
      CachedFile<BlobFileLayout> file,
      PageFaultDetector pageFaults,
      Runnable afterClose) {
    this.metadata = metadata;
    this.file = file;
    this.pageFaults = pageFaults;
    this.afterClose = afterClose;
  }

  public BlobFileMetadata metadata() {
    return metadata;
  }

  @Override
  public byte[] read(byte[] key, BlobHandle handle) {
    try (var lease = file.acquire()) {
      FileContent content = lease.reader.content();
      try {
        long began = pageFaults.begin();
        long location = lease.reader.locate(handle);
        BlobReader blob =
            BlobReader.at(content.origin(), location, metadata.bytes(), key.length, handle);
        boolean mapped = content.mapping() != null && !pageFaults.isCold();
        byte[] value =
            mapped ? blob.readApart(content::read, key) : blob.readByPosition(content.file(), key);
        pageFaults.end(began, value.length);
        return value;
      } catch (RuntimeException | InternalError e) {
        content.requireIntact();
        throw e;
      }
    }
  }

  @Override
  public void warm(BlobHandle handle, byte[] scratch, int length) {
    try (var lease = file.acquire()) {
      FileContent content = lease.reader.content();
      long location = content.guard(() -> lease.reader.locate(handle));
      int packed = BlobLocation.packedLength(location);
      if (location != BlobLocation.NONE) {
        int stored = packed == 0 ? length : Math.min(length, packed);
        content.file().read(BlobLocation.offset(location), scratch, 0, stored);
      }
    }
  }

  /** Visits each blob, in order of sequence number. */
  public void forEach(Visitor visitor) {
    try (var lease = file.acquire()) {
      lease.reader.forEach(visitor);
    }
  }

  /** Copies a blob unchecked. Its checksum is in its handle, so any damage is still found later. */
  public void copy(BlobRecord blob, BlobFileWriter to) {
    byte[] key = new byte[blob.keyLength()];
    long position = BlobLocation.offset(blob.location());
    int packed = BlobLocation.packedLength(blob.location());
    byte[] value = new byte[packed == 0 ? blob.valueLength() : packed];
    try (var lease = file.acquire()) {
      FileContent content = lease.reader.content();
      if (position + key.length + value.length > metadata.bytes()) {
        throw content.origin().damaged(position, "a blob handle points outside the file");
      }
      content.read(position, key);
      content.read(position + key.length, value);
    }
    if (packed == 0) {
      to.add(blob.number(), key, value);
    } else {
      to.addPacked(blob.number(), key, value, blob.valueLength());
    }
  }

  @Override
  public void close() {
    Cleanup.runAll(List.of(file::close, afterClose));
  }
}
