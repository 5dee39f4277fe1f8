package dev.tegula.internal.table.sorted;

/** Why a block is read, which decides how. */
enum BlockAccess {
  /** For a get or a seek. Only this block is worth keeping decoded. */
  POINT,

  /** Soon after a seek, by a scan that may well be short. */
  NEARBY,

  /** On a long pass, which gains from the kernel's reading ahead. */
  SEQUENTIAL
}
