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

/**
 * A mounted zoned device. It connects the journal, file table, allocator and cleaner, and reports
 * on zones to the engine.
 */
final class Volume implements Zones, AutoCloseable {
  /**
   * The zones that do not count as capacity: the allocator's reserve, and two manifest zones and
   * one WAL zone, which cannot be cleaned while their files are open.
   */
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

  /** Recovers the files that a journal segment lists. It writes nothing to the device. */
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

  /**
   * Many small files can fill the journal before the data zones, so the fuller of the two decides.
   * The journal counts as full at 75%, which leaves room for the deletes and compactions that
   * shrink it.
   */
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
          .log(
              WARNING,
              "Could not compact the journal of "
                  + device.location()
                  + " on closing. Nothing is lost.",
              e);
    }
  }
}
