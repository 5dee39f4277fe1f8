package dev.tegula.internal.table;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.tegula.CorruptionException;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.hashed.BloomCluster;
import dev.tegula.internal.table.hashed.BloomClusterWriter;
import dev.tegula.internal.table.hashed.HashedTableReader;
import dev.tegula.internal.util.Cleanup;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes, opens and deletes the filter summaries of one store. A summary is deleted with the last
 * table that names it. Thread-safe: the monitor guards the counts.
 */
public final class FilterSummaries implements AutoCloseable {
  private final Storage storage;
  volatile FileNames names;
  private final ReadSettings reads;
  private final Map<Long, FilterSummary> open = new HashMap<>();
  private final Multiset<Long> users = HashMultiset.create();

  /** The references to files by id, which other keyspaces may share. */
  private final ConcurrentHashMultiset<Long> references;

  FilterSummaries(
      Storage storage,
      FileNames names,
      ReadSettings reads,
      ConcurrentHashMultiset<Long> references) {
    this.references = references;
    this.names = names;
    this.storage = storage;
    this.reads = reads;
  }

  /** Estimates the largest size of the summary of some tables, at sixteen bits a key. */
  public static long sizeFor(List<Run> runs) {
    return 2L * TableOutput.PAGE
        + BloomClusterWriter.MAX_SPREAD * 2 * runs.stream().mapToLong(Run::keys).sum();
  }

  /** Writes and syncs the summary of the hashed tables among these. The caller has retained it. */
  void write(long id, int level, List<Table> tables, LongConsumer written) {
    SortedMap<Long, HashedTableReader> readers = new TreeMap<>();
    for (Table table : tables) {
      // Closing the table ends the lease.
      if (table.file.acquire().reader instanceof HashedTableReader reader) {
        readers.put(table.run().id(), reader);
      }
    }
    try (WritableFile file = storage.create(names.cluster(id), new Placement.Table(level))) {
      FileOutput out = new FileOutput(file, written);
      new BloomClusterWriter(readers, Span.covering(Lists.transform(tables, Table::run)))
          .write(names.identityOf(id), out);
      out.drain();
      file.flush();
      file.sync();
    }
  }

  /** Adds a reference to a summary, which does no I/O until it is read. */
  public synchronized void retain(long id) {
    if (users.add(id, 1) == 0) {
      references.add(id);
    }
    Supplier<BloomCluster> opener =
        () -> BloomCluster.open(storage, names, id, reads.mapped(), reads.pageFaults());
    open.computeIfAbsent(id, unused -> new FilterSummary(reads.tables().file(opener)));
  }

  /** Reads a summary afresh, and warns if it is damaged. */
  public void check(long id) {
    try (BloomCluster cluster =
        BloomCluster.open(storage, names, id, false, PageFaultDetector.NONE)) {
      cluster.check();
    } catch (CorruptionException e) {
      FilterSummary.warn(e);
    }
  }

  synchronized @Nullable FilterSummary get(long id) {
    return open.get(id);
  }

  /** Drops a reference, and deletes the file if that was the last. */
  public void release(long id) {
    FilterSummary last;
    synchronized (this) {
      if (users.remove(id, 1) > 1) {
        return;
      }
      last = open.remove(id);
    }
    if (last != null) {
      last.close();
    }
    if (references.remove(id, 1) <= 1) {
      storage.delete(names.cluster(id));
    }
  }

  @Override
  public synchronized void close() {
    Cleanup.runAll(open.values().stream().<Runnable>map(summary -> summary::close).toList());
  }
}
