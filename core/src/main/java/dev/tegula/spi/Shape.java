package dev.tegula.spi;

/** The options for table and level sizes and compaction. A strategy uses those that apply. */
public final class Shape {
  /** The size of the tables that compaction writes. */
  public static final Setting<Long> TABLE_SIZE = Setting.size("table.size", 32L << 20, 1, 1L << 30);

  /** The size limit of level 1. */
  public static final Setting<Long> LEVEL_BASE =
      Setting.size("level.base", 256L << 20, 1, 1L << 50);

  /** How many times larger each level's limit is than the one above. */
  public static final Setting<Integer> LEVEL_GROWTH = Setting.count("level.growth", 10, 2, 1000);

  /** How many runs level 0 gathers before it is compacted. */
  public static final Setting<Integer> LEVEL0_TRIGGER = Setting.count("level0.trigger", 4, 1, 1000);

  /** How the blocks of new tables are compressed. Hashed tables never are. */
  public static final Setting<String> COMPRESSION =
      Setting.choice("compression", "none", "lz4", "zstd");

  /** How many plans the engine runs at once. */
  public static final Setting<Integer> COMPACTION_THREADS =
      Setting.count("compaction.threads", 2, 1, 256);

  private Shape() {}
}
