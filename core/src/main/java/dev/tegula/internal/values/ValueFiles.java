package dev.tegula.internal.values;

import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.spi.Storage;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Creates, opens and deletes the value files of one store. Thread-safe. */
public final class ValueFiles {
  final Storage storage;

  private final SegmentFiles segments;
  private final boolean mapped;
  private final Paging paging;

  public ValueFiles(Storage storage, SegmentFiles segments, boolean mapped, Paging paging) {
    this.paging = paging;
    this.storage = storage;
    this.segments = segments;
    this.mapped = mapped;
  }

  /** Starts a packed file. {@code counter} is told the size of each piece that goes to storage. */
  public Packer pack(long id, LongConsumer counter) {
    return new Packer(this, id, counter);
  }

  /** Returns a file that does no I/O until it is read. */
  public ValueFile file(ValueRun run) {
    Supplier<Layout> opener =
        run.logged()
            ? () -> SegmentLayout.open(segments, run, mapped)
            : () -> PackedLayout.open(storage, run, mapped);
    return new ValueFile(run, Origin.of(storage, run.fileName()), opener, paging);
  }

  /** Returns a file whose framing has been read back and checked. */
  public ValueFile open(ValueRun run) {
    ValueFile file = file(run);
    file.layout();
    return file;
  }

  public void delete(ValueRun run) {
    if (run.logged()) {
      segments.delete(run.number());
    } else {
      deletePacked(run.number());
    }
  }

  public void deletePacked(long id) {
    storage.delete(FileNames.values(id));
  }
}
