/** Benchmarks that put Tegula and tuned RocksDB through the same work. */
@NullMarked
package dev.tegula.jmh;

import org.jspecify.annotations.NullMarked;
