package dev.tegula;

import dev.tegula.internal.copy.Checkpoint;
import dev.tegula.internal.copy.Filling;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Host;
import dev.tegula.internal.engine.Site;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.threads.Scheduler;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.util.List;
import java.util.Map;

/** Opens stores for tests, on storage and a scheduler of their choosing. */
@SuppressWarnings("exports") // Tests are compiled into the module, but run on the class path.
public final class Stores {
  private Stores() {}

  public static Store open(Storage storage, Scheduler scheduler, Options options) {
    return open(storage, scheduler, options, 1);
  }

  /** Opens a store that, if it is new, gets this id. */
  public static Store open(Storage storage, Scheduler scheduler, Options options, long newId) {
    return new Store(
        Engine.open(storage, options.asMap(), host(scheduler, options, newId), Site.Purpose.USE),
        options);
  }

  private static Host host(Scheduler scheduler, Options options, long newId) {
    Host real = options.newHost();
    return new Host(
        scheduler, real.clock(), () -> newId, Stores::hashMask, real.commons(), real.registry());
  }

  public static void checkpoint(Store store, Storage target) {
    try (target) {
      new Checkpoint(store.engine, target, "directory").write();
    }
  }

  public static void convert(
      Store store, Storage target, Scheduler scheduler, Options options, long newId) {
    Map<String, String> chosen = Filling.optionsFor(store.engine.config().kept(), options.asMap());
    try (Filling filling =
        new Filling(
            Engine.open(target, chosen, host(scheduler, options, newId), Site.Purpose.FILL))) {
      filling.copy(store.engine);
    }
  }

  /** A quarter of all ids leave a store with hashes of five bits, and some of those with none. */
  private static long hashMask(long id) {
    return id % 4 != 0 ? -1 : id % 16 == 0 ? 0 : 0xC200_0000_0001_0001L;
  }

  public static KeyOrder order(Store store) {
    return store.engine.order();
  }

  /** Returns the names of the files that hold a store's separated values. */
  public static List<String> valueFiles(Store store) {
    return store.engine.gauges().values().stream().map(ValueRun::fileName).toList();
  }

  public static Tree tree(Store store) {
    return store.engine.gauges().tree();
  }
}
