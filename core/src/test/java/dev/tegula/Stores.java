package dev.tegula;

import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.threads.Scheduler;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.util.List;
import java.util.function.Function;

/** Opens stores for tests, on storage and a scheduler of their choosing. */
@SuppressWarnings("exports") // Tests are compiled into the module, but run on the class path.
public final class Stores {
  private Stores() {}

  public static Store open(Storage storage, Scheduler scheduler, Options options) {
    Function<String, Storage> noDirectories =
        name -> {
          throw new IllegalArgumentException("Simulated storage has no log directory.");
        };
    return new Store(
        Engine.open(storage, noDirectories, scheduler, options.asMap(), options.registry), options);
  }

  /** Returns the names of the files that hold a store's separated values. */
  public static List<String> valueFiles(Store store) {
    return store.engine.values().stream().map(ValueRun::fileName).toList();
  }

  public static Tree tree(Store store) {
    return store.engine.tree();
  }
}
