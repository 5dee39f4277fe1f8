package dev.tegula.zoned.volume;

import dev.tegula.StoreException;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.spi.Zones;
import dev.tegula.zoned.device.ZoneDevice;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Stores named files directly on a zoned device, with no file system.
 *
 * <p>The thread that opens the store mounts the storage, and it is closed with the store. In
 * between it is thread-safe. Locks are taken in this order: {@link ZoneCleaner}, {@link
 * ZoneResetter}, {@link Journal}, {@link ZoneManager}, {@link Inode}.
 */
public final class ZonedStorage implements Storage {
  /**
   * The fewest active zones that a device must allow: two for the journal, and one each for the
   * WAL, the manifest and tables.
   */
  public static final int MIN_ACTIVE = 5;

  private final DeviceSource source;
  private final VolumeOptions options;
  private final SecureRandom salts = new SecureRandom();
  private volatile @Nullable Volume volume;
  private volatile boolean closed;

  public ZonedStorage(DeviceSource source, VolumeOptions options) {
    this.source = source;
    this.options = options;
  }

  /** Erases a device, and leaves it holding no files. */
  public static void format(ZoneDevice device) {
    DeviceLayout before = DeviceLayout.of(device);
    before.requireAdequate();
    // Reset in zone order. The journal comes first, so a crash cannot leave it describing erased
    // zones.
    before
        .writable()
        .filter(zone -> before.reports().get(zone).pointer() > 0)
        .forEach(
            zone -> {
              device.reset(zone);
              device.sync(zone);
            });
    Volume.blank(DeviceLayout.of(device), new VolumeOptions(false, CleaningPolicy.GREEDY, 0, 0))
        .journal
        .commit();
  }

  /** Returns how many files a device holds, or nothing if it has no journal that can be read. */
  public static OptionalInt countFiles(ZoneDevice device) {
    try {
      return DeviceLayout.of(device).currentSegment().stream()
          .mapToInt(each -> each.files().size())
          .findAny();
    } catch (StoreException e) {
      return OptionalInt.empty();
    }
  }

  @Override
  public List<String> list() {
    if (volume == null && source.isVacant()) {
      return List.of();
    }
    lock();
    return volume().fileTable.names();
  }

  @Override
  public void lock() {
    if (volume == null) {
      ZoneDevice device = source.open();
      try {
        volume = mount(DeviceLayout.of(device));
      } catch (RuntimeException | Error e) {
        device.close();
        throw e;
      }
    }
  }

  private Volume mount(DeviceLayout layout) {
    Optional<JournalSegment> segment = layout.currentSegment();
    if (segment.isPresent()) {
      return new Volume(layout, segment.get(), options);
    } else if (!source.isPrivate()) {
      throw new StoreException(
          location()
              + " holds no Tegula store. To erase it and make one, run: tegula format "
              + location()
              + " --yes");
    } else if (!layout.isBlank()) {
      throw Integrity.lost(
          "The journal of " + location() + " is missing, though other zones hold data");
    }
    return Volume.blank(layout, options);
  }

  private Volume volume() {
    Volume mounted = volume;
    if (mounted == null || closed) {
      throw new StoreException("The storage in " + location() + " is not open.");
    }
    return mounted;
  }

  @Override
  public WritableFile create(String name, Placement placement) {
    Inode file = new Inode(name, placement, salts.nextLong());
    volume().fileTable.link(file);
    return Placements.isFramed(placement)
        ? new FrameAppender(volume(), file, placement)
        : new BulkAppender(volume(), file, placement);
  }

  @Override
  public ReadableFile open(String name) {
    return new ExtentReader(volume(), existing(name));
  }

  private Inode existing(String name) {
    return volume()
        .fileTable
        .find(name)
        .orElseThrow(() -> Integrity.lost(name + " in " + location() + " is missing"));
  }

  @Override
  public WritableFile reopen(String name, Placement placement) {
    Inode file = existing(name);
    Placement bulk = Placements.whenClosed(placement);
    volume().fileTable.relabel(file, old -> bulk);
    return new BulkAppender(volume(), file, bulk);
  }

  @Override
  public void truncate(String name, long size) {
    volume().fileTable.truncate(existing(name), size);
  }

  @Override
  public void rename(String from, String to) {
    volume().fileTable.rename(existing(from), to);
  }

  @Override
  public void delete(String name) {
    volume().fileTable.unlink(name);
    volume().resetter.resetDead();
  }

  @Override
  public void syncNames() {
    volume().journal.commit();
    volume().resetter.resetDead();
  }

  @Override
  public Optional<Zones> zones() {
    return Optional.of(volume());
  }

  @Override
  public String location() {
    return source.location();
  }

  @Override
  public void close() {
    Volume mounted = volume;
    if (mounted != null && !closed) {
      closed = true;
      mounted.close();
    }
  }
}
