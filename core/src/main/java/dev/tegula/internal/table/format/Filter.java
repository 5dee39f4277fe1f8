package dev.tegula.internal.table.format;

import dev.tegula.internal.util.KeyHash;

/** A table's filter, probed where it lies. It knows keys by their {@link KeyHash}. */
public interface Filter {
  /** Returns false only if the table does not hold the key. */
  boolean mayContain(long hash);
}
