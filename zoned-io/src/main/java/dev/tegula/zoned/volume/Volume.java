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
  private static final int HELD_BACK = Allocator.RESERVE + 3;

  final ZoneDevice device;
  private final Tuning tuning;
  final Plots plots;
  final Ledger ledger;
  final Journal journal;
  final Resets resets;
  final Allocator allocator;
  final PageCache cache;
  final LongAdder padding = new LongAdder();
  private final Cleaner cleaner;
  private final int zones;

  /** Reads what a chapter describes, and writes nothing. */
  Volume(Layout layout, Chapter chapter, Tuning tuning) {
    this.device = layout.device();
    this.tuning = tuning;
    zones = layout.reports().size();
    plots = Recovery.survey(layout, chapter.place());
    ledger = new Ledger(plots, this::lane);
    chapter.files().values().forEach(new Recovery(layout, plots, ledger)::restore);
    journal = new Journal(device, layout, chapter.place(), ledger, padding::add);
    resets = new Resets(device, plots, journal);
    cleaner = new Cleaner(device, plots, ledger, resets, tuning.cleaning());
    allocator = new Allocator(plots, resets, cleaner, tuning);
    cache = new PageCache(device, tuning.cacheBytes());
  }

  /** Returns a volume with no files, whose first commit formats the device. */
  static Volume blank(Layout layout, Tuning tuning) {
    layout.requireAdequate();
    return new Volume(layout, new Chapter(layout.beforeFirstChapter(), false, Map.of()), tuning);
  }

  Placement lane(Placement placement) {
    return tuning.lane(placement, device.maxActive());
  }

  @Override
  public long zoneBytes() {
    return plots.zoneBytes;
  }

  @Override
  public int blockBytes() {
    return device.blockSize();
  }

  @Override
  public long capacity() {
    return Math.max(0, plots.count() - HELD_BACK) * (zoneBytes() - zoneBytes() / Plots.LEAST_GAIN);
  }

  /** Many small files can fill the journal first. A quarter of it is left for getting out again. */
  @Override
  public long available() {
    long listed = (long) (capacity() * (ledger.weight() / (0.75 * journal.capacity)));
    return Math.max(0, capacity() - Math.max(plots.live(), listed));
  }

  @Override
  public List<Zone> list() {
    synchronized (plots) {
      return IntStream.range(0, zones).mapToObj(plots::describe).toList();
    }
  }

  @Override
  public Zone zone(int index) {
    return plots.describe(index);
  }

  @Override
  public int indexOf(String name) {
    return requireNonNull(ledger.find(name).orElseThrow().find(0)).plot().zone;
  }

  @Override
  public void relabel(String name, int level) {
    ledger
        .find(name)
        .ifPresent(
            file ->
                ledger.relabel(
                    file,
                    old ->
                        new Placement.Table(
                            level, old instanceof Placement.Table table ? table.group() : 0)));
  }

  @Override
  public long resets() {
    return resets.count();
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
      journal.condense();
    } catch (StoreException e) {
      System.getLogger("dev.tegula")
          .log(WARNING, "Could not tidy " + device.location() + " on closing. Nothing is lost.", e);
    }
  }
}
