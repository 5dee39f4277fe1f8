package dev.tegula.internal.tools;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import dev.tegula.Durability;
import dev.tegula.StoreException;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Env;
import dev.tegula.internal.engine.StoreLocation.Purpose;
import dev.tegula.internal.engine.StoreOpener;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Copies what can be read from a damaged store to a new one, and changes nothing in the old. A
 * first pass notes the newest version of each key in a scratch store, and a second copies those
 * versions.
 *
 * @param keys how many keys were saved
 * @param losses what could not be read, a line each. A key in it may have an older value in the
 *     copy
 */
public record Salvage(long keys, List<String> losses) {
  /** Takes each store's options in their canonical form, and an empty directory to work in. */
  public static Salvage run(
      Path damaged,
      Map<String, String> source,
      Path target,
      Map<String, String> given,
      Path scratch) {
    return run(damaged, source, null, target, given, scratch);
  }

  /** Does the same, but if a keyspace is named, saves that alone as the new store's default one. */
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
        throw new StoreException("There is no store at " + storage.location() + ".");
      }
      storage.lock();
      try (SalvageReader salvaged = new SalvageReader(storage);
          Storage logs = StoreOpener.logsOf(storage, salvaged.options(), source);
          StoreCopier copier =
              new StoreCopier(
                  open(
                      target,
                      StoreCopier.optionsFor(optionsOf(salvaged, only), given),
                      Purpose.FILL));
          Engine newest = open(scratch, Map.of(), Purpose.USE)) {
        long keys = copy(salvaged, logs, only, newest, copier);
        copier.finish();
        return new Salvage(keys, List.copyOf(salvaged.losses));
      }
    }
  }

  private static Engine open(Path path, Map<String, String> options, Purpose purpose) {
    return Engine.open(path, options, Env.real(InstantSource.system(), null, null), purpose);
  }

  private static Map<String, String> optionsOf(SalvageReader salvaged, @Nullable String only) {
    if (only == null || only.isEmpty()) {
      return salvaged.options();
    }
    return salvaged.keyspaces().stream()
        .map(keyspace -> keyspace.definition)
        .filter(keyspace -> keyspace.name().equals(only))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No keyspace '" + only + "' can be found in the store."))
        .options();
  }

  private static long copy(
      SalvageReader salvaged,
      Storage logs,
      @Nullable String only,
      Engine scratch,
      StoreCopier copier) {
    Predicate<SalvagedKeyspace> wanted =
        keyspace -> only == null || only.equals(keyspace.definition.name());
    Map<SalvagedKeyspace, LsmTree> notes = new HashMap<>();
    Function<SalvagedKeyspace, LsmTree> notesOf =
        keyspace ->
            notes.computeIfAbsent(
                keyspace,
                first ->
                    first.definition.name().isEmpty()
                        ? scratch.keyspaces.defaultTree()
                        : scratch.keyspace("of " + first.definition.id(), Map.of()));
    ToLongBiFunction<SalvagedKeyspace, byte[]> newest =
        (keyspace, key) -> {
          byte[] sequence = notesOf.apply(keyspace).reads.get(key, null);
          return sequence == null ? 0 : Longs.fromByteArray(sequence);
        };
    salvaged.forEach(
        logs,
        wanted,
        (keyspace, key, sequence, expiry, value) -> {
          if (sequence > newest.applyAsLong(keyspace, key)) {
            scratch.pipeline.write(
                notesOf.apply(keyspace),
                key,
                Longs.toByteArray(sequence),
                EntryKind.NEVER,
                Durability.BUFFERED);
          }
        });

    List<SalvagedKeyspace> found = salvaged.keyspaces().stream().filter(wanted).toList();
    Map<SalvagedKeyspace, RangeTombstones> ranges = Maps.toMap(found, SalvagedKeyspace::ranges);
    Map<SalvagedKeyspace, LsmTree> copies =
        Maps.toMap(
            found,
            keyspace ->
                only != null || keyspace.definition.name().isEmpty()
                    ? copier.defaultKeyspace()
                    : copier.keyspace(keyspace.definition.name(), keyspace.definition.options()));
    long now = InstantSource.system().millis();
    AtomicLong keys = new AtomicLong();
    salvaged.forEach(
        logs,
        wanted,
        (keyspace, key, sequence, expiry, value) -> {
          boolean live =
              value != null
                  && expiry > now
                  && sequence == newest.applyAsLong(keyspace, key)
                  && requireNonNull(ranges.get(keyspace))
                          .hiding(key, 0, key.length, sequence, Long.MAX_VALUE)
                      == null;
          byte[] bytes = live ? requireNonNull(value).get() : null;
          if (bytes != null) {
            copier.put(requireNonNull(copies.get(keyspace)), key, bytes, expiry);
            // The same version may be in two files, and must be counted once.
            scratch.pipeline.write(
                notesOf.apply(keyspace), key, null, EntryKind.NEVER, Durability.BUFFERED);
            keys.incrementAndGet();
          }
        });
    return keys.get();
  }
}
