package dev.tegula.internal.table;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.tegula.CorruptionException;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.FileOutput;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.hashed.Cluster;
import dev.tegula.internal.hashed.ClusterWriter;
import dev.tegula.internal.hashed.HashedReader;
import dev.tegula.internal.run.RunOutput;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes, opens and deletes the summaries of one store. Each goes with the last table that names
 * it. Thread-safe: the monitor guards the counts.
 */
public final class Summaries implements AutoCloseable {
  private final Storage storage;
  private final Formats formats;
  private final Map<Long, Summary> open = new HashMap<>();
  private final Multiset<Long> users = HashMultiset.create();

  Summaries(Storage storage, Formats formats) {
    this.storage = storage;
    this.formats = formats;
  }

  /** Returns about the most that the summary of some runs takes, at sixteen bits a key. */
  public static long sizeFor(List<Run> runs) {
    return 2L * RunOutput.PAGE
        + ClusterWriter.MAX_SPREAD * 2 * runs.stream().mapToLong(Run::keys).sum();
  }

  /** Writes and syncs the summary of those tables that have buckets. The caller has retained it. */
  void write(long id, int level, List<Table> tables, LongConsumer written) {
    SortedMap<Long, HashedReader> readers = new TreeMap<>();
    for (Table table : tables) {
      if (table.reader() instanceof HashedReader reader) {
        readers.put(table.run().id(), reader);
      }
    }
    try (WritableFile file = storage.create(FileNames.cluster(id), new Placement.Table(level))) {
      FileOutput out = new FileOutput(file, written);
      new ClusterWriter(readers, Span.covering(Lists.transform(tables, Table::run))).write(id, out);
      out.drain();
      file.flush();
      file.sync();
    }
  }

  /** Counts one more user of a summary, which does no I/O until it is read. */
  public synchronized void retain(long id) {
    users.add(id);
    open.computeIfAbsent(
        id,
        unused -> new Summary(() -> Cluster.open(storage, id, formats.mapped(), formats.paging())));
  }

  /** Reads a summary afresh, and warns if it is damaged. */
  public void check(long id) {
    try (Cluster cluster = Cluster.open(storage, id, false, Paging.NONE)) {
      cluster.check();
    } catch (CorruptionException e) {
      Summary.warn(e);
    }
  }

  synchronized @Nullable Summary get(long id) {
    return open.get(id);
  }

  /** Counts one fewer, and deletes the file if that was the last. */
  public void release(long id) {
    Summary last;
    synchronized (this) {
      if (users.remove(id, 1) > 1) {
        return;
      }
      last = open.remove(id);
    }
    if (last != null) {
      last.close();
    }
    storage.delete(FileNames.cluster(id));
  }

  @Override
  public synchronized void close() {
    Cleanup.runAll(open.values().stream().<Runnable>map(summary -> summary::close).toList());
  }
}
