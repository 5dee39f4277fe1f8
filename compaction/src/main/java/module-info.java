/** Compaction strategies from the literature, which the engine finds by name. */
module dev.tegula.compaction {
  requires dev.tegula;

  provides dev.tegula.spi.StrategyProvider with
      dev.tegula.compaction.WokvProvider,
      dev.tegula.compaction.WiscKeyProvider;
}
