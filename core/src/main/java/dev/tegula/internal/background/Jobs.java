package dev.tegula.internal.background;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.wal.Wal;
import dev.tegula.spi.CompactionStrategy;

/** A store's background work, all under one lock, and the fuse that stops it. */
public record Jobs(
    FatalError fatalError,
    Workshop shop,
    FlushScheduler flusher,
    CompactionScheduler compactor,
    BlobCollector reclaimer,
    ObsoleteFileDeleter collector) {
  public static Jobs of(
      FatalError fatalError,
      Workshop shop,
      Wal log,
      CompactionStrategy strategy,
      ReadSampler sampler,
      Config config) {
    ObsoleteFileDeleter collector =
        new ObsoleteFileDeleter(
            shop.background(), shop.readStates()); // First, since it makes room.
    CompactionScheduler compactor = new CompactionScheduler(shop, strategy, sampler, config);
    FlushScheduler flusher =
        new FlushScheduler(shop, log, compactor, config.get(OptionKeys.FLUSH_THREADS));
    BlobCollector.Target target =
        new BlobCollector.Target(
            config.get(OptionKeys.VALUES_GARBAGE) / 100.0, config.get(OptionKeys.VALUES_SEGMENT));
    return new Jobs(
        fatalError, shop, flusher, compactor, new BlobCollector(shop, target), collector);
  }
}
