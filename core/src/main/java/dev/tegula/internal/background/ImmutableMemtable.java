package dev.tegula.internal.background;

import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.version.FlushPoint;

/**
 * A memtable that no one writes any more.
 *
 * @param flushPoint how far the store will have got once it is flushed
 * @param separated the size of its writes whose values stayed in the log
 * @param keepable the size of its segment, if that may be kept as a value file, or else zero
 * @param weight the most that flushing it will write
 * @param onFlushed gives its memory back to any budget
 */
public record ImmutableMemtable(
    MemtableHandle writes,
    FlushPoint flushPoint,
    long separated,
    long keepable,
    long weight,
    Runnable onFlushed) {}
