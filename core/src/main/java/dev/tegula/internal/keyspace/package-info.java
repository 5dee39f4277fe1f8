/** One LSM tree: its key order, options, strategy, memtables, flushes and ingestion. */
package dev.tegula.internal.keyspace;
