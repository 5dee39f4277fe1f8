package dev.tegula.spi;

/** How new tables are laid out. Each records its own, so a store may hold a mixture. */
public enum TableFormat {
  /** Blocks in the store's order, under an index. */
  SORTED,
  /**
   * Buckets that need no index. Only for a strategy that {@linkplain StrategyProvider#hashesKeys
   * hashes keys}.
   */
  HASHED
}
