/** Compaction strategies from the literature, which the engine finds by name. */
module dev.tegula.compaction {
  requires com.google.common;
  requires dev.tegula;

  provides dev.tegula.spi.StrategyProvider with
      dev.tegula.compaction.WokvProvider,
      dev.tegula.compaction.WiscKeyProvider,
      dev.tegula.compaction.LwcProvider,
      dev.tegula.compaction.LsmTrieProvider,
      dev.tegula.compaction.GearProvider,
      dev.tegula.compaction.SmrDbProvider;
}
