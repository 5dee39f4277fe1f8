package dev.tegula.internal.background;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.Keys;
import dev.tegula.internal.log.Log;
import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.view.ReadSampler;
import dev.tegula.spi.CompactionStrategy;

/** A store's background work, all under one lock, and the fuse that stops it. */
public record Jobs(
    Fuse fuse,
    Workshop shop,
    Flusher flusher,
    Compactor compactor,
    Reclaimer reclaimer,
    Collector collector) {
  public static Jobs of(
      Fuse fuse,
      Workshop shop,
      Log log,
      CompactionStrategy strategy,
      ReadSampler sampler,
      Config config) {
    Collector collector =
        new Collector(shop.background(), shop.views()); // First, since it makes room.
    Compactor compactor = new Compactor(shop, strategy, sampler, config);
    Flusher flusher = new Flusher(shop, log, compactor, config.get(Keys.FLUSH_THREADS));
    Reclaimer.Target target =
        new Reclaimer.Target(
            config.get(Keys.VALUES_GARBAGE) / 100.0, config.get(Keys.VALUES_SEGMENT));
    return new Jobs(fuse, shop, flusher, compactor, new Reclaimer(shop, target), collector);
  }
}
