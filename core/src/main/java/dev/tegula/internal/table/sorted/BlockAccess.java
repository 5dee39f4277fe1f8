package dev.tegula.internal.table.sorted;

/** Why a block is read, which decides how. */
enum BlockAccess {
  /** For a get or a seek. Only such blocks enter the cache of decompressed blocks. */
  POINT,

  /** Soon after a seek, by a scan that may well be short. */
  NEARBY,

  /** By a long scan or a compaction, which gains from the kernel's readahead. */
  SEQUENTIAL
}
