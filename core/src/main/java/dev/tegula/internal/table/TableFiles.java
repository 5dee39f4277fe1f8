package dev.tegula.internal.table;

import static com.google.common.base.Preconditions.checkState;
import static java.lang.System.Logger.Level.DEBUG;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.format.KeyspaceLabel;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * Creates, opens and deletes the tables of one keyspace. Thread-safe. Several tables may share a
 * file, which is deleted with the last of them. The monitor guards the reference counts and end
 * offsets.
 */
public final class TableFiles {
  /** Replaced when the keyspace's options change. The key order stays the same. */
  public volatile TableFactory factory;

  /** Replaced when its merger changes. */
  public volatile KeyspaceLabel keyspace = KeyspaceLabel.DEFAULT;

  public final FilterSummaries summaries;

  /** Replaced in a follower, when the store has had another writer. */
  public volatile FileNames names;

  private final Storage storage;
  private final Multiset<Long> references;

  /** Where the last table of each file ends. What lies beyond was never committed. */
  private final Map<Long, Long> ends = new HashMap<>();

  /** Files with lower numbers are not appended to, since a copy of the store may have them too. */
  private volatile long firstAppendable;

  /**
   * Files with lower numbers are not truncated, since a follower may be reading what was appended.
   */
  private volatile long firstTruncatable;

  public TableFiles(Storage storage, FileNames names, TableFactory factory) {
    this(storage, names, factory, ConcurrentHashMultiset.create());
  }

  /** Counts the references to files in a multiset that other keyspaces may share. */
  public TableFiles(
      Storage storage,
      FileNames names,
      TableFactory factory,
      ConcurrentHashMultiset<Long> references) {
    this.references = references;
    this.names = names;
    this.storage = storage;
    this.factory = factory;
    this.summaries = new FilterSummaries(storage, names, factory.reads(), references);
  }

  /**
   * Returns the file that a new table will be in. Only a file that was created appendable is
   * appended to, since a checkpoint may have hard-linked any other.
   */
  public long fileOf(long id, Plan.Output output) {
    return output.home() instanceof Plan.Home.Append append
            && RunNotes.of(append.host()).growing()
            && append.host().file() >= firstAppendable
            && trim(append.host().file(), endOf(append.host().file()))
        ? append.host().file()
        : id;
  }

  /**
   * Cuts off whatever a failed or interrupted append has left after the tables of a file, and
   * returns whether nothing is left. Windows refuses that while one of the tables is mapped. The
   * bytes then stay until the file is deleted.
   */
  private boolean trim(long file, long end) {
    String name = names.table(file);
    long limit = end + TableOutput.gapAfter(end);
    try {
      if (sizeOf(name) > limit) {
        storage.truncate(name, limit);
      }
      return true;
    } catch (CorruptionException e) {
      throw e;
    } catch (StoreException e) {
      Diagnostics.log(DEBUG, "Could not trim " + name + ", so nothing is appended to it.", e);
      return false;
    }
  }

  private long sizeOf(String name) {
    try (ReadableFile file = storage.open(name)) {
      return file.size();
    }
  }

  /** Stops appending to the files below a number. A table that would join one starts a new file. */
  public synchronized void endAppends(long belowFile) {
    firstAppendable = Math.max(firstAppendable, belowFile);
  }

  /**
   * Stops appending to and truncating the files below a number, because a follower may have seen a
   * failed version edit that refers to them.
   */
  public void keepAppended(long belowFile) {
    endAppends(belowFile);
    firstTruncatable = belowFile;
  }

  public void setNames(FileNames renewed) {
    names = renewed;
    summaries.names = renewed;
  }

  /**
   * Starts a table in the file with the given number. {@code written} is told the size of each
   * piece that goes to storage.
   */
  public TableOutput create(
      long id, long number, Plan.Output output, long swept, long filtered, LongConsumer written) {
    long writer = names.writerOf(number);
    String name = names.table(number);
    boolean grows = !(output.home() instanceof Plan.Home.Shared);
    Placement placement = new Placement.Table(output.level(), grows ? number : 0);
    if (number == id) {
      return new TableOutput(
          new TableOutput.Start(id, id, writer, keyspace, 0, grows, swept, filtered),
          factory.order(),
          storage.create(name, placement),
          written);
    }
    long end = endOf(number);
    long start = end + TableOutput.gapAfter(end);
    long size = sizeOf(name);
    if (size < end) {
      throw FileLocation.of(storage, name)
          .damaged(size, "the file ends there, before the end of its last table");
    }
    checkState(size <= start, "%s has grown since it was trimmed.", name);
    WritableFile file = storage.reopen(name, placement);
    try {
      int gap = TableOutput.gapAfter(size);
      file.append(new byte[gap], 0, gap);
      written.accept(gap);
      return new TableOutput(
          new TableOutput.Start(id, number, writer, keyspace, start, true, swept, filtered),
          factory.order(),
          file,
          written);
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, file::close);
      throw e;
    }
  }

  /** Returns where the tables of a file end, or zero if it has none. */
  public synchronized long endOf(long file) {
    return ends.getOrDefault(file, 0L);
  }

  /** Returns a table that does no I/O until it is read. */
  public synchronized Table table(Run run) {
    ends.merge(run.file(), run.offset() + run.bytes(), Math::max);
    return new Table(
        run,
        factory.reads().tables().file(() -> factory.reader(storage, names, run)),
        summaries.get(run.summary()));
  }

  /** Returns the table of a committed run, and adds a reference to its file and summary. */
  public Table claim(Run run) {
    retain(run.file());
    if (run.summary() != 0) {
      summaries.retain(run.summary());
    }
    return table(run);
  }

  /** Closes a committed table, and deletes whatever no other needs. */
  public void discard(Table table) {
    Run run = table.run();
    table.close();
    try {
      release(run.file());
    } finally {
      if (run.summary() != 0) {
        summaries.release(run.summary());
      }
    }
  }

  /** Writes a filter summary through temporary readers, so the filters do not stay in memory. */
  public void summarize(long id, int level, List<Run> runs, LongConsumer written) {
    List<Table> tables = runs.stream().map(this::table).toList();
    try {
      summaries.write(id, level, tables, written);
    } finally {
      tables.forEach(Table::close);
    }
  }

  /** Returns a table that has been opened once, which verifies its footer and index. */
  public Table open(Run run) {
    Table table = table(run);
    table.file.acquire().close();
    return table;
  }

  /**
   * Opens a reader that is the caller's alone, for a table that may be damaged. It is not mapped,
   * since a mapping yields garbage where its file has been cut short.
   */
  public TableReader openUnmapped(Run run) {
    return TableFactory.plain(factory.order(), false).reader(storage, names, run);
  }

  public FileLocation locationOf(Run run) {
    return new FileLocation(storage.location(), names.table(run.file()), run.offset());
  }

  /** Adds a reference to a file, for a table that is in it or is being written to it. */
  public synchronized void retain(long file) {
    references.add(file);
  }

  /** Drops a closed table's reference, and deletes the file if that was the last. */
  public void release(long file) {
    synchronized (this) {
      if (references.remove(file, 1) > 1) {
        return;
      }
      ends.remove(file);
    }
    storage.delete(names.table(file));
  }

  /** Releases a table that will never be committed, and truncates it off a shared file. */
  public void abandon(long file, long endBefore) {
    try {
      if (endBefore > 0 && file >= firstTruncatable) {
        synchronized (this) {
          ends.merge(file, endBefore, Math::min);
        }
        trim(file, endBefore);
      }
    } finally {
      release(file);
    }
  }
}
