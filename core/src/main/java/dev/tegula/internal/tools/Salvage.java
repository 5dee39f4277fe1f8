package dev.tegula.internal.tools;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Env;
import dev.tegula.internal.engine.StoreLocation.Purpose;
import dev.tegula.internal.engine.StoreOpener;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.Callbacks;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Copies what can be read from a damaged store to a new one, and changes nothing in the old.
 *
 * @param keys how many keys were saved
 * @param losses one line for each thing that could not be read. The keys affected may have older
 *     values in the copy
 */
public record Salvage(long keys, List<String> losses) {
  /**
   * Salvages every keyspace. Both stores' options must be in canonical form, and {@code scratch}
   * must be an empty directory.
   */
  public static Salvage run(
      Path damaged,
      Map<String, String> source,
      Path target,
      Map<String, String> given,
      Path scratch) {
    return run(damaged, source, null, target, given, scratch);
  }

  /**
   * Salvages every keyspace, or just the one named by {@code only}, which becomes the new store's
   * default keyspace.
   */
  public static Salvage run(
      Path damaged,
      Map<String, String> source,
      @Nullable String only,
      Path target,
      Map<String, String> given,
      Path scratch) {
    Map<String, String> reading = new HashMap<>(source);
    reading.put(StorageProvider.READ_ONLY.key(), "true");
    try (Storage storage =
        Providers.storageFor(damaged, reading)
            .open(damaged, Config.resolve(reading, Map.of(), damaged.toString()))) {
      if (storage.list().stream()
          .noneMatch(name -> name.equals(FileNames.MANIFEST) || FileNames.isNumbered(name))) {
        StoreOpener.refuseRocksDb(storage);
        throw StoreOpener.noStore(storage);
      }
      storage.lock();
      try (SalvageReader salvaged = new SalvageReader(storage);
          Storage logs = StoreOpener.logsOf(storage, salvaged.options(), source);
          StoreCopier copier =
              new StoreCopier(
                  open(
                      target,
                      StoreCopier.optionsFor(optionsOf(salvaged, logs, only), given),
                      Purpose.FILL));
          Engine newest = open(scratch.resolve("newest"), Map.of(), Purpose.USE);
          Engine operands = open(scratch.resolve("operands"), Map.of(), Purpose.USE)) {
        long keys = new SalvageCopier(salvaged, logs, only, newest, operands, copier).copy();
        copier.finish();
        return new Salvage(keys, List.copyOf(salvaged.losses));
      }
    }
  }

  private static Engine open(Path path, Map<String, String> options, Purpose purpose) {
    return Engine.open(
        path, options, Env.real(InstantSource.system(), null, null, Callbacks.NONE), purpose);
  }

  private static Map<String, String> optionsOf(
      SalvageReader salvaged, Storage logs, @Nullable String only) {
    salvaged.findMergers(logs);
    String name = only == null ? "" : only;
    Optional<SalvagedKeyspace> found =
        salvaged.keyspaces().stream()
            .filter(keyspace -> keyspace.definition.name().equals(name))
            .findFirst();
    checkArgument(
        found.isPresent() || name.isEmpty(), "No keyspace '%s' can be found in the store.", name);
    Map<String, String> options = new HashMap<>(name.isEmpty() ? salvaged.options() : Map.of());
    found.map(SalvagedKeyspace::options).ifPresent(options::putAll);
    return options;
  }
}
