package dev.tegula.spi;

/** How new tables are laid out. Each records its own, so a store may hold a mixture. */
public enum TableFormat {
  /** A classic SSTable: sorted data blocks and an index. */
  SORTED,
  /** Hash buckets with no index. Requires {@link StrategyProvider#hashesKeys}. */
  HASHED
}
