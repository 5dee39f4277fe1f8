package dev.tegula.internal.compaction;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.version.PendingEdit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Moves the large values of entries on their way to a table into new blob files of an edit. Each
 * file's values wait on the heap, and are written between two tables.
 */
public final class BlobSeparator implements EntryConverter {
  private static final long MAX_HEAP = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** The heap that a waiting value takes beside its bytes. */
  private static final int OVERHEAD = 100;

  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  private record Blob(long number, byte[] key, byte[] value) {}

  private final int threshold;
  private final long fileBytes;
  private final KeyOrder order;
  private final PendingEdit edit;
  private final LongConsumer written;
  private final List<Blob> waiting = new ArrayList<>();
  private final List<BlobFileMetadata> finished = new ArrayList<>();
  private final Entry converted = new Entry();
  private long fileId;
  private long bytes;

  public BlobSeparator(
      int threshold, long fileBytes, KeyOrder order, PendingEdit edit, LongConsumer written) {
    this.threshold = threshold;
    this.fileBytes = fileBytes;
    this.order = order;
    this.edit = edit;
    this.written = written;
  }

  boolean separates(Entry entry) {
    return entry.kind.isInline() && entry.valueSize() >= threshold;
  }

  @Override
  public Entry apply(Entry entry) {
    if (!separates(entry)) {
      return entry;
    }
    fileId = waiting.isEmpty() ? edit.newId() : fileId;
    Blob blob =
        new Blob(
            BlobFileWriter.syntheticNumber(fileId, waiting.size()),
            order.userKey(entry),
            entry.copyValue());
    waiting.add(blob);
    bytes += BlobRecord.size(blob.key.length, blob.value.length);

    byte[] handle = new byte[BlobHandle.SYNTHETIC_SIZE];
    new BlobHandle(blob.number, 0, blob.value.length, Checksum.of(blob.value, 0, blob.value.length))
        .write(Bytes.wrap(handle), 0);
    return converted.setConverted(entry, handle);
  }

  @Override
  public boolean isFull() {
    return bytes >= fileBytes || bytes + (long) OVERHEAD * waiting.size() >= MAX_HEAP;
  }

  @Override
  public void betweenTables() {
    if (isFull()) {
      finish();
    }
  }

  /** Writes the values that are waiting, and returns all the files that have been added. */
  public List<BlobFileMetadata> finish() {
    if (!waiting.isEmpty()) {
      edit.addBlobFile(
              fileId,
              written,
              out -> waiting.forEach(blob -> out.add(blob.number, blob.key, blob.value)))
          .ifPresent(finished::add);
    }
    waiting.clear();
    bytes = 0;
    return finished;
  }
}
