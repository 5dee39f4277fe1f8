package dev.tegula.zoned.emulated;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import dev.tegula.StoreException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.Storage;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.volume.Integrity;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A zoned device with one file for each zone, so that it takes disk space only as it is written. It
 * rejects every operation that a real drive might reject.
 *
 * <p>Each element of {@code zones} belongs to the thread that may write that zone, and is null
 * while the zone is empty. The lock guards the set of active zones and the syncing of the
 * directory.
 */
public final class EmulatedDevice implements ZoneDevice {
  private static final System.Logger LOGGER = System.getLogger("dev.tegula");

  private final Storage files;
  private final Geometry geometry;
  private final AtomicReferenceArray<@Nullable ZoneFile> zones;
  private final AtomicLong generations = new AtomicLong();
  private final ReentrantLock lock = new ReentrantLock();
  private final Set<Integer> active = new HashSet<>();

  /** The zones whose files were created or deleted since the last directory sync. */
  private final BitSet renamed = new BitSet();

  /**
   * The {@code .full} markers of deleted zone files. A marker is deleted only after a directory
   * sync, or power loss could bring its zone file back as an active zone.
   */
  private final Deque<String> obsoleteMarkers = new ArrayDeque<>();

  /**
   * The number of files whose zones were reset, but which cannot be deleted while they are mapped.
   */
  private final AtomicInteger deferredDeletes = new AtomicInteger();

  private volatile boolean closed;

  private EmulatedDevice(Storage files, Geometry geometry) {
    this.files = files;
    this.geometry = geometry;
    this.zones = new AtomicReferenceArray<>(geometry.zones());
    renamed.set(0, geometry.zones());
  }

  /** Returns whether a directory has the files of an emulated device. */
  public static boolean isIn(Path directory) {
    return Stream.of(Geometry.NAME, Geometry.NEW_NAME)
        .anyMatch(name -> Files.exists(directory.resolve(name)));
  }

  /**
   * Opens the device in {@code files}, or creates one if there are no files. Takes ownership of
   * {@code files}, even on failure.
   */
  public static EmulatedDevice open(Storage files, Supplier<Geometry> ifNew) {
    try {
      Geometry fresh = holdsDevice(files) ? null : ifNew.get();
      files.lock();
      if (fresh != null && !holdsDevice(files)) {
        fresh.write(files);
      }
      EmulatedDevice device = new EmulatedDevice(files, Geometry.read(files));
      device.findZones();
      return device;
    } catch (RuntimeException | Error e) {
      files.close();
      throw e;
    }
  }

  private static boolean holdsDevice(Storage files) {
    List<String> names = new ArrayList<>(files.list());
    if (names.contains(Geometry.NAME)) {
      return true;
    }
    names.remove(Geometry.NEW_NAME);
    if (names.stream().anyMatch(name -> ZoneFileName.parse(name).isPresent())) {
      throw Integrity.lost(
          Geometry.NAME + " in " + files.location() + " is missing, though zones are there");
    }
    if (!names.isEmpty()) {
      throw new StoreException(
          files.location()
              + " holds something other than emulated zones, such as '"
              + Collections.min(names)
              + "'. Name an empty or new directory.");
    }
    return false;
  }

  /** Opens the newest file of each zone, and deletes older files that a crash left behind. */
  private void findZones() {
    Set<String> names = new TreeSet<>(files.list());
    List<ZoneFileName> newestFirst =
        names.stream()
            .flatMap(name -> ZoneFileName.parse(name).stream())
            .filter(name -> name.zone() < zones.length())
            .distinct()
            .sorted(Comparator.comparingLong(ZoneFileName::generation).reversed())
            .toList();
    if (newestFirst.isEmpty()) {
      // The geometry's name must be durable before any zone's, even if its writer was killed.
      files.syncNames();
    }
    for (ZoneFileName name : newestFirst) {
      generations.accumulateAndGet(name.generation(), Math::max);
      if (zones.get(name.zone()) == null && names.contains(name.data())) {
        ZoneFile file = ZoneFile.find(files, name, geometry, names.contains(name.marker()));
        zones.set(name.zone(), file);
        if (file.pointer() > 0 && !file.isFull()) {
          active.add(name.zone());
        }
      } else {
        files.delete(name.data());
        obsoleteMarkers.add(name.marker());
      }
    }
  }

  @Override
  public String location() {
    return files.location();
  }

  @Override
  public int blockSize() {
    return geometry.blockSize();
  }

  @Override
  public int maxActive() {
    return geometry.maxActive();
  }

  @Override
  public List<ZoneReport> report() {
    return IntStream.range(0, zones.length())
        .mapToObj(zone -> ZoneReport.sequential(geometry.zoneBytes(), pointer(zone)))
        .toList();
  }

  private long pointer(int zone) {
    ZoneFile file = file(zone);
    return file == null ? 0 : file.pointer();
  }

  private @Nullable ZoneFile file(int zone) {
    require(!closed, zone, "the device is closed");
    require(0 <= zone && zone < zones.length(), zone, "there is no such zone");
    return zones.get(zone);
  }

  private void require(boolean rule, int zone, String otherwise) {
    if (!rule) {
      throw new StoreException(
          "Cannot use zone " + zone + " of " + location() + ": " + otherwise + ".");
    }
  }

  private void requireValid(int zone, long offset, byte[] array, int from, int length) {
    require(from >= 0 && length <= array.length - from, zone, "the range is outside the array");
    require(
        offset >= 0 && length >= 0 && (offset | length) % blockSize() == 0,
        zone,
        "the transfer is not block-aligned");
  }

  @Override
  public void write(int zone, long offset, byte[] bytes, int from, int length) {
    requireValid(zone, offset, bytes, from, length);
    require(offset == pointer(zone), zone, "the write is not at the zone's write pointer");
    require(length <= geometry.zoneBytes() - offset, zone, "the write exceeds its capacity");
    if (offset == 0) {
      activate(zone);
    }
    ZoneFile file = created(zone);
    file.append(bytes, from, length);
    if (file.isFull()) {
      deactivate(zone);
    }
  }

  private void activate(int zone) {
    locked(
        () -> {
          require(
              active.size() < maxActive() || active.contains(zone),
              zone,
              "too many zones are active");
          if (maxActive() != UNLIMITED && !renamed.isEmpty()) {
            // Otherwise power loss could undo the finish or reset that freed an active zone for
            // this one.
            syncNames();
          }
          active.add(zone);
        });
  }

  private void deactivate(int zone) {
    ZoneFile file = zones.get(zone);
    if (maxActive() != UNLIMITED && file != null && !file.isFinished()) {
      file.finish(); // The file's length is not durable yet, so mark it as full.
    }
    locked(
        () -> {
          active.remove(zone);
          renamed.set(zone);
        });
  }

  private ZoneFile created(int zone) {
    ZoneFile file = file(zone);
    if (file == null) {
      file =
          ZoneFile.create(files, new ZoneFileName(zone, generations.incrementAndGet()), geometry);
      zones.set(zone, file);
      locked(() -> renamed.set(zone));
    }
    return file;
  }

  @Override
  public void read(int zone, long offset, byte[] into, int from, int length) {
    requireValid(zone, offset, into, from, length);
    require(offset <= pointer(zone) - length, zone, "the read goes past the write pointer");
    if (length > 0) {
      requireNonNull(file(zone)).read(offset, into, from, length);
    }
  }

  /**
   * Refuses to map while the files that await deletion outnumber an eighth of the zones. That
   * bounds the disk space used beyond the device's size.
   */
  @Override
  public Optional<Mapping> map(int zone, long offset, int length) {
    ZoneFile file = file(zone);
    return file == null || deferredDeletes.get() > zones.length() / 8
        ? Optional.empty()
        : file.map(offset, length);
  }

  @Override
  public void sync(int zone) {
    ZoneFile file = file(zone);
    if (file != null) {
      file.sync();
    }
    locked(
        () -> {
          if (renamed.get(zone)) {
            syncNames();
          }
        });
  }

  private void syncNames() {
    files.syncNames();
    renamed.clear();
    while (!obsoleteMarkers.isEmpty()) {
      files.delete(obsoleteMarkers.remove());
    }
  }

  @Override
  public void finish(int zone) {
    ZoneFile file = created(zone);
    if (!file.isFull()) {
      file.finish();
    }
    deactivate(zone);
  }

  @Override
  public void reset(int zone) {
    ZoneFile file = file(zone);
    if (file != null) {
      if (file.isMapped()) {
        // The file outlives the reset. If a crash brings it back, its zone must not be active.
        finish(zone);
      }
      if (file.deferUntilUnmapped(() -> deleteLate(file))) {
        deferredDeletes.incrementAndGet();
      } else {
        delete(file);
      }
      zones.set(zone, null);
    }
    deactivate(zone);
  }

  private void deleteLate(ZoneFile file) {
    deferredDeletes.decrementAndGet();
    try {
      delete(file);
    } catch (StoreException e) {
      LOGGER.log(
          WARNING, "The file of a reset zone stays in " + location() + " until the next open.", e);
    }
  }

  private void delete(ZoneFile file) {
    file.delete().ifPresent(marker -> locked(() -> obsoleteMarkers.add(marker)));
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    closed = true;
    try (files) {
      for (int zone = 0; zone < zones.length(); zone++) {
        ZoneFile file = zones.getAndSet(zone, null);
        if (file != null) {
          file.close();
        }
      }
    }
  }
}
