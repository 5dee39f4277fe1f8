/** Tuned RocksDB, and its YCSB binding. */
@NullMarked
package dev.tegula.jmh.rocksdb;

import org.jspecify.annotations.NullMarked;
