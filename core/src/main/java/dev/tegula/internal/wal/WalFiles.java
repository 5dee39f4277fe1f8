package dev.tegula.internal.wal;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordReader;
import dev.tegula.internal.util.Decoder;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Reads and deletes WAL segments. A segment may hold blobs that a memtable or a table points to, so
 * its deletion waits until everyone who retained it has released it. The monitor guards the counts.
 */
public final class WalFiles {
  /** Receives each frame of a segment, with the offset at which it ends. */
  public interface FrameVisitor {
    void visit(long sequence, long end, Decoder writes);
  }

  final Storage storage;
  private final long storeId;
  private final LongPredicate isRetained;

  /** Replaced in a follower, when the store has had another writer. */
  public volatile FileNames names;

  private final Multiset<Long> readers = HashMultiset.create();
  private final Set<Long> pendingDeletes = new HashSet<>();

  public WalFiles(Storage storage, long storeId, FileNames names) {
    this(storage, storeId, names, number -> false);
  }

  /**
   * {@code isRetained} says whether a flushed segment is kept for change feeds, and so must not be
   * deleted.
   */
  public WalFiles(Storage storage, long storeId, FileNames names, LongPredicate isRetained) {
    this.isRetained = isRetained;
    this.names = names;
    this.storage = storage;
    this.storeId = storeId;
  }

  /**
   * Returns the checksum salt of a segment, which differs from that of any other segment in any
   * store.
   */
  long salt(long number) {
    return storeId + names.writerOfSegment(number) + (number << 40);
  }

  public FileLocation origin(long number) {
    return FileLocation.of(storage, names.log(number));
  }

  public NavigableSet<Long> present() {
    return names.logsIn(storage.list());
  }

  public ReadableFile open(long number) {
    return storage.open(names.log(number));
  }

  /** Puts off the deletion of a segment until it is {@linkplain #release released}. */
  public synchronized void retain(long number) {
    readers.add(number);
  }

  public void release(long number) {
    synchronized (this) {
      if (readers.remove(number, 1) > 1 || !pendingDeletes.remove(number)) {
        return;
      }
    }
    storage.delete(names.log(number));
  }

  boolean isRetained(long number) {
    return isRetained.test(number);
  }

  public void delete(long number) {
    if (isRetained(number)) {
      return;
    }
    synchronized (this) {
      if (readers.contains(number)) {
        pendingDeletes.add(number);
        return;
      }
    }
    storage.delete(names.log(number));
  }

  /** Streams the frames of a segment up to a size or a torn tail, and returns the reader. */
  public RecordReader forEachFrame(
      long number, ReadableFile file, long size, FrameVisitor visitor) {
    FileLocation origin = origin(number);
    RecordReader reader = new RecordReader(file, size, origin, FormatHeader.LOG, salt(number));
    try {
      for (Decoder frame = reader.next(); frame != null; frame = reader.next()) {
        visitor.visit(WalSegment.readSequence(frame, origin), reader.end(), frame);
      }
    } catch (IllegalArgumentException e) {
      throw origin.damaged(reader.offset(), e.getMessage());
    }
    return reader;
  }
}
