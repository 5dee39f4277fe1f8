package dev.tegula.internal.table.format;

import dev.tegula.internal.util.CacheLines;
import dev.tegula.internal.util.KeyHash;

/** A table's Bloom filter, probed in place. Its elements are {@linkplain KeyHash key hashes}. */
public interface Filter {
  /** Returns false only if the table does not hold the key. */
  boolean mayContain(long hash);

  /** Adds what a probe would read, if that is one place. */
  default void prefetch(long hash, CacheLines lines) {}
}
