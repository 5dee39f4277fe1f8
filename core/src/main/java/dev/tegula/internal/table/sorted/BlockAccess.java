package dev.tegula.internal.table.sorted;

/** Why a block is read, which decides how, and whether it is cached once it is decompressed. */
enum BlockAccess {
  /** For a get or a seek. */
  POINT,

  /** Soon after a seek, by a scan that may well be short. */
  NEARBY,

  /** By a long scan. It is cached only if that evicts nothing. */
  SCAN,

  /** By a compaction or another job. It is not cached. */
  BACKGROUND;

  /** Returns whether it gains from the kernel's readahead. */
  boolean isSequential() {
    return this == SCAN || this == BACKGROUND;
  }
}
