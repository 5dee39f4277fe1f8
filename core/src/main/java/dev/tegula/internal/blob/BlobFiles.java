package dev.tegula.internal.blob;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.ReadSettings;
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

  public BlobFiles(Storage storage, WalFiles segments, ReadSettings reads) {
    this.storage = storage;
    this.segments = segments;
    this.reads = reads;
  }

  /**
   * Starts an indexed file. {@code counter} is told the size of each piece that goes to storage.
   */
  public BlobFileWriter create(long id, LongConsumer counter) {
    return new BlobFileWriter(this, id, counter);
  }

  /**
   * Returns a file that does no I/O until it is read. If it is a WAL segment, the WAL cannot delete
   * it until it is closed.
   */
  public BlobFile file(BlobFileMetadata run) {
    Supplier<BlobFileLayout> opener = () -> IndexedBlobLayout.open(storage, run, reads.mapped());
    Runnable afterClose = () -> {};
    if (run.logged()) {
      opener = () -> WalBlobLayout.open(segments, run, reads.mapped());
      afterClose = () -> segments.release(run.number());
      segments.retain(run.number());
    }
    FileLocation origin = FileLocation.of(storage, run.fileName());
    return new BlobFile(run, origin, reads.tables().file(opener), reads.pageFaults(), afterClose);
  }

  /** Returns a file whose framing has been read back and checked. */
  public BlobFile open(BlobFileMetadata run) {
    BlobFile blobs = file(run);
    try {
      blobs.file.acquire().close();
      return blobs;
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, blobs::close);
      throw e;
    }
  }

  public void delete(BlobFileMetadata run) {
    if (run.logged()) {
      segments.delete(run.number());
    } else {
      deleteIndexed(run.number());
    }
  }

  public void deleteIndexed(long id) {
    storage.delete(FileNames.values(id));
  }
}
