/** One LSM tree: its key order, options, strategy, memtables, flushes and ingestion. */
@NullMarked
package dev.tegula.internal.keyspace;

import org.jspecify.annotations.NullMarked;
