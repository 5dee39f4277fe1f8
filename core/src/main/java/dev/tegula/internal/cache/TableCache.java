package dev.tegula.internal.cache;

import com.google.common.primitives.Ints;
import dev.tegula.internal.util.DirectLimit;
import java.util.function.Supplier;

/**
 * The open tables, blob files and filter summaries of any number of stores. Thread-safe.
 *
 * @param mappings counts the files that are mapped
 * @param memory counts the bytes of index and filter that the other files hold in direct memory
 */
public record TableCache(FileCache mappings, FileCache memory) {
  /**
   * Half of Linux's default {@code vm.max_map_count}, minus a margin for evicted files that are
   * still being read.
   */
  private static final FileCache PROCESS_MAPPINGS = new FileCache(30_000);

  private static final long MAX_MEMORY = DirectLimit.BYTES / 4;
  private static final long MIN_BUDGET_MEMORY = 32 << 20;

  /** About what an open file takes on the heap. */
  private static final int OVERHEAD = 1 << 10;

  /** The cache of all stores that have no budget. */
  public static final TableCache PROCESS =
      new TableCache(PROCESS_MAPPINGS, new FileCache(MAX_MEMORY));

  /** An open file, which any number of threads may read until it is closed. */
  public interface Reader extends AutoCloseable {
    boolean isMapped();

    /** Returns the most direct memory that the file will hold. */
    long memory();

    @Override
    void close();
  }

  /** Returns the cache of a budget. The limit on mappings applies to the process as a whole. */
  public static TableCache forBudget(long budget) {
    long memory = Math.min(MAX_MEMORY, Math.max(MIN_BUDGET_MEMORY, budget / 2));
    return new TableCache(PROCESS_MAPPINGS, new FileCache(memory));
  }

  /** Returns a file that does no I/O until it is read. */
  public <R extends Reader> CachedFile<R> file(Supplier<R> opener) {
    return new CachedFile<>(opener, Reader::close, this::chargeOf);
  }

  private CachedFile.Charge chargeOf(Reader reader) {
    return reader.isMapped()
        ? new CachedFile.Charge(mappings, 1)
        : new CachedFile.Charge(memory, Ints.saturatedCast(OVERHEAD + reader.memory()));
  }
}
