package dev.tegula.zoned;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zones;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.emulated.EmulatedDevice;
import dev.tegula.zoned.provider.ZonedProvider;
import dev.tegula.zoned.volume.DeviceSource;
import dev.tegula.zoned.volume.ZonedStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Formats zoned devices, such as SMR and ZNS drives. Opening a store never formats a drive, since
 * that erases all its data.
 *
 * <p>The back end is the one that the {@code storage} option names, or else is chosen from the
 * path. Both methods throw {@link StoreLockedException} if the device is mounted or in use, and
 * {@link StoreException} if it is not zoned or cannot be opened.
 */
public final class Drives {
  private Drives() {}

  /**
   * Describes the data that formatting the device would erase. The text is meant for people, and
   * its form may change.
   */
  public static String describe(Path device, Options options) {
    DeviceSource source = ZonedProvider.sourceAt(device, options);
    if (source.isVacant()) {
      return source.location() + " holds nothing.";
    }
    try (ZoneDevice open = source.open()) {
      requireShape(open, options);
      List<ZoneReport> zones =
          open.report().stream()
              .filter(zone -> zone.condition() != ZoneReport.Condition.CONVENTIONAL)
              .toList();
      OptionalInt files = ZonedStorage.countFiles(open);
      return String.format(
          Locale.ROOT,
          "%s has %,d sequential zones, for %,d bytes. Of those, %,d zones hold %,d bytes%s.",
          source.location(),
          zones.size(),
          zones.stream().mapToLong(ZoneReport::capacity).sum(),
          zones.stream().filter(zone -> zone.pointer() > 0).count(),
          zones.stream().mapToLong(ZoneReport::pointer).sum(),
          files.isPresent()
              ? ": a Tegula store of " + files.getAsInt() + " files"
              : ", with no Tegula store among them");
    }
  }

  /**
   * Erases every sequential zone of a device, and leaves it ready for {@link Store#open}. For
   * emulated zones, this also deletes the store's write-ahead log (WAL) if it is inside their
   * directory. The caller must delete a WAL that is anywhere else.
   */
  public static void format(Path device, Options options) {
    Optional<Path> log = logWithin(device);
    try (ZoneDevice open = ZonedProvider.sourceAt(device, options).open()) {
      requireShape(open, options);
      ZonedStorage.format(open);
      log.ifPresent(Drives::eraseLog);
    }
  }

  /**
   * Returns the store's WAL directory, if it is inside the emulated device's directory. Only
   * opening the store proves that the WAL belongs to it, so the WAL of a damaged store is left
   * alone.
   */
  private static Optional<Path> logWithin(Path device) {
    if (!EmulatedDevice.isIn(device)) {
      return Optional.empty();
    }
    try (Store store = Store.open(device, Options.builder().readOnly(true).build())) {
      String named = store.options().asMap().getOrDefault("log.directory", "");
      if (named.isEmpty()) {
        return Optional.empty();
      }
      Path log = Path.of(named).toRealPath();
      return log.startsWith(device.toRealPath()) ? Optional.of(log) : Optional.empty();
    } catch (StoreException | IOException e) {
      return Optional.empty();
    }
  }

  private static void eraseLog(Path directory) {
    try (Storage log = Storage.directory(directory)) {
      log.lock();
      log.list().stream()
          .filter(name -> name.matches("tegula-.*\\.(log|owner)"))
          .forEach(log::delete);
      log.syncNames();
    }
  }

  /**
   * Rejects a {@code zone.count} or {@code zone.size} that differs from the device's, since
   * formatting cannot change them.
   */
  private static void requireShape(ZoneDevice device, Options options) {
    List<ZoneReport> zones = device.report();
    Map.of(
            Zones.COUNT.key(),
            (long) zones.size(),
            Zones.SIZE.key(),
            zones.get(zones.size() - 1).capacity())
        .forEach(
            (key, actual) -> {
              String asked = options.asMap().get(key);
              checkArgument(
                  asked == null || asked.equals(actual.toString()),
                  "The zones in %s have %s=%s, which cannot become %s. Leave it unset.",
                  device.location(),
                  key,
                  actual,
                  asked);
            });
  }
}
