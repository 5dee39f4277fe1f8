package dev.tegula.internal.keyspace;

import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.version.FlushPoint;

/**
 * A memtable that takes no more writes, and is waiting to be flushed.
 *
 * @param flushPoint where recovery starts once it has been flushed
 * @param separated the size of its writes whose values stayed in the WAL
 * @param keepable the size of its WAL segment if that may become a blob file, or else zero
 * @param weight the most that flushing it will write
 * @param onFlushed returns its memory to the budget, if there is one
 */
public record ImmutableMemtable(
    MemtableHandle writes,
    FlushPoint flushPoint,
    long separated,
    long keepable,
    long weight,
    Runnable onFlushed) {}
