package dev.tegula.internal.table.format;

import dev.tegula.internal.util.KeyHash;

/** A table's Bloom filter, probed in place. Its elements are {@linkplain KeyHash key hashes}. */
public interface Filter {
  /** Returns false only if the table does not hold the key. */
  boolean mayContain(long hash);
}
