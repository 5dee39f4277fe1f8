package dev.tegula.zoned.volume;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import dev.tegula.StoreException;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** The parts of a mounted device, wired together, and the engine's view of its zones. */
final class Volume implements Zones, AutoCloseable {
  /** Beside the reserve, open files keep the cleaner from two zones of manifest and one of log. */
  private static final int HELD_BACK = ZoneAllocator.RESERVE + 3;

  final ZoneDevice device;
  private final VolumeOptions options;
  final ZoneManager zones;
  final FileTable fileTable;
  final Journal journal;
  final ZoneResetter resetter;
  final ZoneAllocator allocator;
  final PageCache cache;
  final LongAdder padding = new LongAdder();
  private final ZoneCleaner cleaner;
  private final int zoneCount;

  /** Reads what a chapter describes, and writes nothing. */
  Volume(DeviceLayout layout, JournalSegment segment, VolumeOptions options) {
    this.device = layout.device();
    this.options = options;
    zoneCount = layout.reports().size();
    zones = VolumeRecovery.scanZones(layout, segment.zonePair());
    fileTable = new FileTable(zones, this::lifetime);
    segment.files().values().forEach(new VolumeRecovery(layout, zones, fileTable)::restore);
    journal = new Journal(device, layout, segment.zonePair(), fileTable, padding::add);
    resetter = new ZoneResetter(device, zones, journal);
    cleaner = new ZoneCleaner(device, zones, fileTable, resetter, options.cleaning());
    allocator = new ZoneAllocator(zones, resetter, cleaner, options);
    cache = new PageCache(device, options.cacheBytes());
  }

  /** Returns a volume with no files, whose first commit formats the device. */
  static Volume blank(DeviceLayout layout, VolumeOptions options) {
    layout.requireAdequate();
    return new Volume(
        layout, new JournalSegment(layout.beforeFirstSegment(), false, Map.of()), options);
  }

  Placement lifetime(Placement placement) {
    return options.lifetime(placement, device.maxActive());
  }

  @Override
  public long zoneBytes() {
    return zones.zoneBytes;
  }

  @Override
  public int blockBytes() {
    return device.blockSize();
  }

  @Override
  public long capacity() {
    return Math.max(0, zones.count() - HELD_BACK)
        * (zoneBytes() - zoneBytes() / ZoneManager.MIN_GARBAGE_DIVISOR);
  }

  /** Many small files can fill the journal first. A quarter of it is left for getting out again. */
  @Override
  public long available() {
    long listed = (long) (capacity() * (fileTable.journalBytes() / (0.75 * journal.capacity)));
    return Math.max(0, capacity() - Math.max(zones.live(), listed));
  }

  @Override
  public List<Zone> list() {
    synchronized (zones) {
      return IntStream.range(0, zoneCount).mapToObj(zones::describe).toList();
    }
  }

  @Override
  public Zone zone(int index) {
    return zones.describe(index);
  }

  @Override
  public int indexOf(String name) {
    return requireNonNull(fileTable.find(name).orElseThrow().find(0)).zone().index;
  }

  @Override
  public void relabel(String name, int level) {
    fileTable
        .find(name)
        .ifPresent(
            file ->
                fileTable.relabel(
                    file,
                    old ->
                        new Placement.Table(
                            level, old instanceof Placement.Table table ? table.group() : 0)));
  }

  @Override
  public long resets() {
    return resetter.count();
  }

  @Override
  public long cleanedBytes() {
    return cleaner.movedBytes();
  }

  @Override
  public long paddingBytes() {
    return padding.sum();
  }

  @Override
  public void close() {
    try (device;
        cache) {
      journal.compact();
    } catch (StoreException e) {
      System.getLogger("dev.tegula")
          .log(WARNING, "Could not tidy " + device.location() + " on closing. Nothing is lost.", e);
    }
  }
}
