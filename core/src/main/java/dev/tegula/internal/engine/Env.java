package dev.tegula.internal.engine;

import dev.tegula.internal.cache.TableCache;
import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.key.Callbacks;
import dev.tegula.internal.memtable.WriteBufferManager;
import dev.tegula.internal.util.Scheduler;
import dev.tegula.internal.util.ThreadPool;
import dev.tegula.spi.Storage;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a store takes from the process around it, all of which a test can replace.
 *
 * @param scheduler the source of time and threads, which the store then owns
 * @param newId random numbers, for the id of a new store and for the writer id of each open
 * @param hashMask gives, for a store's id, the bits of its key hashes that are used
 * @param memtables the limit on memtable memory that it shares with other stores, if any
 * @param shared its budget, if it has one
 * @param callbacks the merger and compaction filter of its default keyspace
 */
public record Env(
    Scheduler scheduler,
    InstantSource clock,
    LongSupplier newId,
    LongUnaryOperator hashMask,
    TableCache tables,
    @Nullable WriteBufferManager memtables,
    @Nullable SharedResources shared,
    @Nullable MeterRegistry registry,
    Callbacks callbacks,
    Directories logDirectories) {
  /** Opens the storage that a path names. */
  public interface Directories {
    Storage open(String path, boolean readOnly);
  }

  /** Returns an environment with real threads and random ids. */
  public static Env real(
      InstantSource clock,
      @Nullable SharedResources shared,
      @Nullable MeterRegistry registry,
      Callbacks callbacks) {
    ThreadPool threads = shared == null ? new ThreadPool(Integer.MAX_VALUE) : shared.threads();
    TableCache tables = shared == null ? TableCache.PROCESS : shared.tables();
    LongSupplier ids = () -> new SecureRandom().nextLong();
    WriteBufferManager memtables = shared == null ? WriteBufferManager.PROCESS : shared.memtables();
    return new Env(
        threads.newMember(),
        clock,
        ids,
        id -> -1,
        tables,
        memtables,
        shared,
        registry,
        callbacks,
        DirectoryStorage::at);
  }
}
