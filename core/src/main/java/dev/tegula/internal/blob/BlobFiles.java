package dev.tegula.internal.blob;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.Storage;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Creates, opens and deletes the value files of one store. Thread-safe. */
public final class BlobFiles {
  final Storage storage;

  private final WalFiles segments;
  private final boolean mapped;
  private final PageFaultDetector pageFaults;

  public BlobFiles(
      Storage storage, WalFiles segments, boolean mapped, PageFaultDetector pageFaults) {
    this.pageFaults = pageFaults;
    this.storage = storage;
    this.segments = segments;
    this.mapped = mapped;
  }

  /** Starts a packed file. {@code counter} is told the size of each piece that goes to storage. */
  public BlobFileWriter create(long id, LongConsumer counter) {
    return new BlobFileWriter(this, id, counter);
  }

  /** Returns a file that does no I/O until it is read. */
  public BlobFile file(BlobFileMetadata run) {
    Supplier<BlobFileLayout> opener =
        run.logged()
            ? () -> WalBlobLayout.open(segments, run, mapped)
            : () -> IndexedBlobLayout.open(storage, run, mapped);
    return new BlobFile(run, FileLocation.of(storage, run.fileName()), opener, pageFaults);
  }

  /** Returns a file whose framing has been read back and checked. */
  public BlobFile open(BlobFileMetadata run) {
    BlobFile file = file(run);
    file.layout();
    return file;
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
