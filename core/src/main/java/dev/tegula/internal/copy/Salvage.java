package dev.tegula.internal.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.tegula.Durability;
import dev.tegula.StoreException;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Host;
import dev.tegula.internal.engine.Site;
import dev.tegula.internal.engine.Sites;
import dev.tegula.internal.entry.Kind;
import dev.tegula.internal.entry.RangeDeletes;
import dev.tegula.internal.format.FileNames;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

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
    Map<String, String> reading = new HashMap<>(source);
    reading.put(StorageProvider.READ_ONLY.key(), "true");
    try (Storage storage =
        Providers.storageFor(damaged, reading)
            .open(damaged, Config.resolve(reading, Map.of(), damaged.toString()))) {
      if (storage.list().stream().noneMatch(FileNames::isOurs)) {
        throw new StoreException("There is no store at " + storage.location() + ".");
      }
      storage.lock();
      try (Remains remains = new Remains(storage);
          Storage logs = Sites.logsOf(storage, remains.options(), source);
          Filling filling =
              new Filling(
                  open(target, Filling.optionsFor(remains.options(), given), Site.Purpose.FILL));
          Engine newest = open(scratch, Map.of(), Site.Purpose.USE)) {
        long keys = copy(remains, logs, newest, filling);
        filling.finish();
        return new Salvage(keys, List.copyOf(remains.losses));
      }
    }
  }

  private static Engine open(Path path, Map<String, String> options, Site.Purpose purpose) {
    return Engine.open(path, options, Host.real(InstantSource.system(), null, null), purpose);
  }

  private static long copy(Remains remains, Storage logs, Engine newest, Filling filling) {
    ToLongFunction<byte[]> noted =
        key -> {
          byte[] sequence = newest.reads().get(key, null);
          return sequence == null ? 0 : Longs.fromByteArray(sequence);
        };
    remains.forEach(
        logs,
        (key, sequence, expiry, value) -> {
          if (sequence > noted.applyAsLong(key)) {
            newest
                .committer()
                .write(key, Longs.toByteArray(sequence), Kind.NEVER, Durability.BUFFERED);
          }
        });
    RangeDeletes ranges = remains.ranges();
    long now = InstantSource.system().millis();
    AtomicLong keys = new AtomicLong();
    remains.forEach(
        logs,
        (key, sequence, expiry, value) -> {
          boolean live =
              value != null
                  && expiry > now
                  && sequence == noted.applyAsLong(key)
                  && ranges.hiding(key, 0, key.length, sequence, Long.MAX_VALUE) == null;
          byte[] bytes = live ? requireNonNull(value).get() : null;
          if (bytes != null) {
            filling.put(key, bytes, expiry);
            newest
                .committer()
                .write(key, null, Kind.NEVER, Durability.BUFFERED); // It may be in two files.
            keys.incrementAndGet();
          }
        });
    return keys.get();
  }
}
