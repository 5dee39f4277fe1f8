package dev.tegula.internal.blob;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.Storage;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Creates, opens and deletes the blob files of one store. Thread-safe. */
public final class BlobFiles {
  final Storage storage;

  private final WalFiles segments;
  private final ReadSettings reads;

  /**
   * The indexed files that are in use, by number. A follower can have one twice, if the edit that
   * removed it has been taken back while a reader kept the earlier version.
   */
  private final Multiset<Long> inUse = ConcurrentHashMultiset.create();

  public BlobFiles(Storage storage, WalFiles segments, ReadSettings reads) {
    this.storage = storage;

    this.segments = segments;
    this.reads = reads;
  }

  FileNames names() {
    return segments.names;
  }

  /** Starts an indexed file, and tells {@code counter} the size of each write. */
  public BlobFileWriter create(long id, Compression codec, LongConsumer counter) {
    return new BlobFileWriter(this, id, codec, counter);
  }

  /**
   * Returns a file that does no I/O until it is read. If it is a WAL segment, the WAL cannot delete
   * it until it is closed.
   */
  public BlobFile file(BlobFileMetadata metadata) {
    Supplier<BlobFileLayout> opener;
    Runnable afterClose;
    if (metadata.logged()) {
      opener = () -> WalBlobLayout.open(segments, metadata, reads.mapped());
      afterClose = () -> segments.release(metadata.number());
      segments.retain(metadata.number());
    } else {
      opener = () -> IndexedBlobLayout.open(storage, names(), metadata, reads.mapped());
      afterClose = () -> inUse.remove(metadata.number());
      inUse.add(metadata.number());
    }
    return new BlobFile(metadata, reads.tables().file(opener), reads.pageFaults(), afterClose);
  }

  /** Returns a file whose framing has been read back and checked. */
  public BlobFile open(BlobFileMetadata metadata) {
    BlobFile blobs = file(metadata);
    try {
      blobs.file.acquire().close();
      return blobs;
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, blobs::close);
      throw e;
    }
  }

  /** Deletes a file that the caller has closed, unless another user has it and will do so later. */
  public void delete(BlobFileMetadata metadata) {
    if (metadata.logged()) {
      segments.delete(metadata.number());
    } else if (!inUse.contains(metadata.number())) {
      deleteIndexed(metadata.number());
    }
  }

  void deleteIndexed(long id) {
    storage.delete(names().values(id));
  }
}
