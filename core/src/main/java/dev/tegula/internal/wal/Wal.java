package dev.tegula.internal.wal;

import static java.lang.System.Logger.Level.WARNING;

import com.google.common.collect.Sets;
import dev.tegula.StoreException;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.Locks;
import dev.tegula.internal.util.Rethrown;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the WAL: a series of segments, one for each memtable that is not yet flushed.
 *
 * <p>One lock guards all state. Syncs use group commit: one thread syncs for all who are waiting,
 * and releases the lock meanwhile so that appends go on.
 *
 * <ol>
 *   <li>A sync covers every earlier segment too, so what survives a crash is always a prefix.
 *   <li>After a failed append or sync, and after recovery, the WAL is <em>fenced</em>: its contents
 *       are in doubt, so it refuses appends until all its segments have been flushed and discarded.
 *       A failed sync is never tried again.
 * </ol>
 */
public final class Wal implements AutoCloseable {
  private final WalFiles files;
  private final Storage storage;
  private final LongPredicate isBlobFile;
  private final LongConsumer counter;
  private final List<String> stale;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition syncEnded = lock.newCondition();

  /** The open segments, oldest first. */
  private final Deque<WalSegment> segments = new ArrayDeque<>();

  /**
   * The flushed segments that are kept for change feeds. It belongs to the flush that is
   * committing.
   */
  private final NavigableSet<Long> retained = new TreeSet<>();

  private @Nullable WalSegment current;

  /** Files from {@code first} up to {@code next}, exclusive, may exist. */
  private long first;

  private long next;
  private long appended;
  private volatile long synced;
  private long padding;
  private boolean syncing;
  private volatile boolean fenced;
  private @Nullable Throwable syncFailure;

  /**
   * Continues a WAL whose segments from {@code first} on, if there are any, are being recovered.
   *
   * @param isBlobFile whether a segment has been kept as a blob file, and so must not be deleted
   */
  public Wal(WalFiles files, long first, LongPredicate isBlobFile, LongConsumer counter) {
    List<String> names = files.storage.list();
    NavigableSet<Long> present = files.names.logsIn(names);
    Set<String> needed =
        present.stream()
            .filter(
                number -> number >= first || isBlobFile.test(number) || files.isRetained(number))
            .map(files.names::log)
            .collect(Collectors.toCollection(HashSet::new));
    FileNames found = FileNames.foundIn(names);
    NavigableSet<Long> later = found.logsIn(names).tailSet(first, true);
    for (long number : Sets.difference(later, present)) {
      String name = found.log(number);
      needed.add(name);
      Diagnostics.log(
          WARNING,
          FileLocation.of(files.storage, name)
              + " is from another copy of the store, or is newer than the manifest. Its writes are ignored, and a later open deletes it.",
          null);
    }
    this.stale =
        names.stream().filter(name -> FileNames.isLog(name) && !needed.contains(name)).toList();
    this.files = files;
    this.storage = files.storage;
    this.isBlobFile = isBlobFile;
    this.first = first;
    this.next = present.isEmpty() ? first : Math.max(first, present.last() + 1);
    this.counter = counter;
    present.headSet(first).stream().filter(files::isRetained).forEach(retained::add);
    this.fenced = first < next;
  }

  /**
   * Deletes the flushed segments that a crash left behind, and those of other copies of the store.
   * The manifest must be durable first.
   */
  public void deleteStale() {
    stale.forEach(storage::delete);
  }

  /**
   * Syncs the segments that have been recovered, for change feeds. Zones cannot do that for a log
   * that is no longer open.
   */
  public void syncRecovered() {
    if (storage.zones().isEmpty() && first < next) {
      for (long number : files.present().tailSet(first)) {
        try (WritableFile file = storage.reopen(files.names.log(number), new Placement.Log())) {
          file.sync();
        }
      }
      storage.syncNames();
    }
  }

  public WalFiles files() {
    return files;
  }

  /** Refuses appends until a flush, even an empty one, has been committed. */
  public void fence() {
    try {
      lock.lock();
      fenced = true;
      next++;
    } finally {
      Locks.release(lock);
    }
  }

  /** Returns whether every memtable must be flushed before the WAL can be used. */
  public boolean isFenced() {
    return fenced;
  }

  /**
   * Appends a frame, and returns the offset of the batch in its segment. If this throws, the frame
   * may or may not be found after a crash.
   */
  public long append(long sequence, Batch batch, boolean flush) {
    try {
      lock.lock();
      if (fenced) {
        throw inDoubt();
      }
      if (current == null) {
        current = WalSegment.create(files, next++, counter);
        segments.add(current);
      }
      current.append(sequence, batch);
      if (flush) {
        flush();
      }
      appended = sequence + batch.count() - 1;
      padding = current.file.padding();
      return current.written - batch.encoded().size();
    } catch (RuntimeException | Error e) {
      fenced = true;
      throw e;
    } finally {
      Locks.release(lock);
    }
  }

  /**
   * Returns the padding that storage has added to the last frame's segment. Only the thread that
   * appended that frame may call it.
   */
  public long padding() {
    return padding;
  }

  /** Flushes all buffered frames to storage, oldest segment first. */
  private void flush() {
    if (segments.size() == 1) {
      segments.getLast().file.flush();
    } else {
      segments.forEach(segment -> segment.file.flush());
    }
  }

  /** Releases the lock if a stack overflow has left this thread holding it. */
  public void releaseLocks() {
    Locks.release(lock);
  }

  /** Ends the current segment, and returns the number that the next will have. */
  public long roll() {
    try {
      lock.lock();
      current = null;
      return next;
    } finally {
      Locks.release(lock);
    }
  }

  /** Returns once every frame up to an appended sequence number survives power loss. */
  public void sync(long sequence) {
    try {
      lock.lock();
      long target = Math.min(sequence, appended);
      while (synced < target) {
        if (syncFailure != null) {
          throw inDoubt();
        } else if (syncing) {
          Locks.awaitBriefly(syncEnded);
        } else {
          leadSync(target);
        }
      }
    } finally {
      Locks.release(lock);
    }
  }

  /** Returns the last write that is known to survive power loss. */
  public long synced() {
    return synced;
  }

  /**
   * Returns where the frames of a segment end, if it is open. Storage may still be buffering the
   * last of them.
   */
  public OptionalLong lengthOf(long number) {
    try {
      lock.lock();
      return segments.stream()
          .filter(segment -> segment.number == number)
          .mapToLong(segment -> segment.written)
          .findAny();
    } finally {
      Locks.release(lock);
    }
  }

  public void syncAll() {
    sync(Long.MAX_VALUE);
  }

  /** Leads a group commit, up to the segment with {@code sequence}: a flush needs no later one. */
  private void leadSync(long sequence) {
    record Due(WalSegment segment, long offset) {}
    List<Due> due = new ArrayList<>();
    boolean newNames = false;
    long target = synced;
    for (WalSegment segment : segments) {
      if (target < sequence && segment.synced < segment.written) {
        // The number of a frame whose append failed will be used again.
        target = Math.min(segment.lastSequence, appended);
        due.add(new Due(segment, segment.written));
        newNames |= segment.synced == 0;
      }
    }
    try {
      syncing = true;
      flush();
      try {
        lock.unlock();
        due.forEach(each -> each.segment.file.sync());
        if (newNames) {
          storage.syncNames();
        }
      } finally {
        lock.lock();
      }
    } catch (RuntimeException | Error e) {
      syncFailure = e;
      fenced = true;
      throw e;
    } finally {
      syncing = false;
      syncEnded.signalAll();
    }
    synced = Math.max(synced, target);
    due.forEach(each -> mark(each.segment, each.offset));
  }

  private void mark(WalSegment segment, long offset) {
    segment.synced = offset;
    if (!fenced) {
      try {
        segment.records.mark(offset);
        segment.file.flush();
      } catch (StoreException e) {
        fenced = true; // The frames are durable, so their writers need no error.
      }
    }
  }

  /**
   * Deletes the segments before a number, whose writes up to a sequence number are in tables,
   * unless they have another use.
   */
  public void discard(long firstNeeded, long flushedSequence) {
    List<WalSegment> closing = new ArrayList<>();
    long from;
    try {
      lock.lock();
      while (syncing) {
        Locks.awaitBriefly(syncEnded);
      }
      while (!segments.isEmpty() && segments.getFirst().number < firstNeeded) {
        closing.add(segments.removeFirst());
      }
      from = first;
      first = firstNeeded;
      synced = Math.max(synced, flushedSequence);
      if (first == next) {
        fenced = false;
        syncFailure = null;
      }
    } finally {
      Locks.release(lock);
    }
    closing.forEach(segment -> segment.file.close());
    LongStream.range(from, firstNeeded).forEach(retained::add);
    List<Long> expired = retained.stream().filter(number -> !files.isRetained(number)).toList();
    for (long number : expired) {
      retained.remove(number);
      if (!isBlobFile.test(number)) {
        files.delete(number);
      }
    }
  }

  private StoreException inDoubt() {
    return syncFailure != null
        ? Rethrown.from(syncFailure)
        : new StoreException(
            "The log in "
                + storage.location()
                + " could not be written. Retry the write, and the store will start a new log.");
  }

  /** Closes the files and leaves them for recovery. Syncs that come later fail. */
  @Override
  public void close() {
    try {
      lock.lock();
      while (syncing) {
        Locks.awaitBriefly(syncEnded);
      }
      fenced = true;
      syncFailure = ClosedErrors.store();
      while (!segments.isEmpty()) {
        segments.removeFirst().file.close();
      }
    } finally {
      Locks.release(lock);
    }
  }
}
