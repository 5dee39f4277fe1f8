package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.CorruptionException;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.spi.Zone;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Threads;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.device.ZoneReport.Condition;
import dev.tegula.zoned.emulated.EmulatedDevice;
import dev.tegula.zoned.emulated.Geometry;
import dev.tegula.zoned.volume.CleaningPolicy;
import dev.tegula.zoned.volume.DeviceSource;
import dev.tegula.zoned.volume.VolumeOptions;
import dev.tegula.zoned.volume.ZonedStorage;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files on zones, below the engine. */
@ExtendWith(NoLeaks.class)
class ZonedStorageTest {
  private static final int ZONE = 64 << 10;
  private static final int QUARTER = ZONE / 4;
  private static final Geometry GEOMETRY = new Geometry(ZONE, 12, 512, ZoneDevice.UNLIMITED);

  private SimulatedDisk disk = new SimulatedDisk();

  private Storage mount(VolumeOptions tuning, UnaryOperator<ZoneDevice> wrapper) {
    Storage storage = InstrumentedZones.storage(disk, GEOMETRY, tuning, wrapper);
    storage.lock();
    return storage;
  }

  private Storage mount() {
    return mount(InstrumentedZones.PER_LEVEL, device -> device);
  }

  private static void write(Storage storage, String name, int level, int length) {
    try (WritableFile file = storage.create(name, new Placement.Table(level))) {
      file.append(value(name.hashCode(), length), 0, length);
      file.flush();
      file.sync();
    }
    storage.syncNames();
  }

  private static byte[] read(Storage storage, String name) {
    try (ReadableFile file = storage.open(name)) {
      byte[] bytes = new byte[(int) file.size()];
      file.read(0, bytes, 0, bytes.length);
      return bytes;
    }
  }

  private static void assertIntact(Storage storage) {
    assertThat(storage.list()).isNotEmpty();
    for (String name : storage.list()) {
      byte[] bytes = read(storage, name);
      assertThat(bytes).isNotEmpty().isEqualTo(value(name.hashCode(), bytes.length));
    }
  }

  private static List<Zone> zones(Storage storage) {
    return storage.zones().orElseThrow().list();
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 2"})
  void levelsShareZonesOnlyWhenMixed(boolean mixed, int levels) {
    try (Storage storage =
        mount(new VolumeOptions(mixed, CleaningPolicy.GREEDY, 0, 0), device -> device)) {
      IntStream.range(0, 16).forEach(n -> write(storage, "t" + n, n % 2, QUARTER));
      assertThat(zones(storage))
          .filteredOn(zone -> zone.live() > 0)
          .hasSize(4)
          .allMatch(zone -> zone.holds().size() == levels);
    }
  }

  /** Zone 2 keeps a quarter, in level 1. Zone 3 keeps half, in level 3. */
  @ParameterizedTest
  @CsvSource({"GREEDY, 2, 1", "COST_BENEFIT, 3, 2"})
  void cleaningWaitsForDemandAndFollowsItsPolicy(CleaningPolicy policy, int victim, int quarters) {
    try (Storage storage = mount(new VolumeOptions(true, policy, 0, 0), device -> device)) {
      IntStream.range(0, 32).forEach(n -> write(storage, "t" + n, n < 4 ? 1 : 3, QUARTER));
      Stream.of("t0", "t1", "t2", "t4", "t5").forEach(storage::delete);
      assertThat(storage.zones().orElseThrow().cleanedBytes()).isZero();
    }
    List<Integer> resets = new ArrayList<>();
    try (Storage again =
        mount(
            new VolumeOptions(true, policy, 0, 0),
            device ->
                new ForwardingDevice(device) {
                  @Override
                  public void reset(int zone) {
                    resets.add(zone);
                    super.reset(zone);
                  }
                })) {
      write(again, "more", 1, QUARTER);
      assertThat(resets).filteredOn(zone -> zone >= 2).startsWith(victim);
      assertThat(again.zones().orElseThrow().cleanedBytes())
          .isGreaterThanOrEqualTo((long) quarters * QUARTER);
      assertIntact(again);
    }
  }

  @Test
  void aZoneIsNotResetUnderAReader() throws Exception {
    Semaphore reading = new Semaphore(0);
    Semaphore proceed = new Semaphore(0);
    List<String> events = Collections.synchronizedList(new ArrayList<>());

    AtomicReference<Thread> reader = new AtomicReference<>();
    UnaryOperator<ZoneDevice> slow =
        device ->
            new ForwardingDevice(device) {
              @Override
              public void read(int zone, long offset, byte[] into, int from, int length) {
                if (Thread.currentThread().equals(reader.get())) {
                  reading.release();
                  proceed.acquireUninterruptibly();
                  events.add("read " + zone);
                }
                super.read(zone, offset, into, from, length);
              }

              @Override
              public void reset(int zone) {
                events.add("reset " + zone);
                super.reset(zone);
              }
            };
    try (Storage storage = mount(InstrumentedZones.PER_LEVEL, slow)) {
      IntStream.range(0, 32).forEach(n -> write(storage, "t" + n, 1, QUARTER));
      Stream.of("t0", "t1", "t2").forEach(storage::delete);
      Threads.race(
          3,
          part -> {
            if (part == 0) {
              reader.set(Thread.currentThread());
              assertThat(read(storage, "t3")).isEqualTo(value("t3".hashCode(), QUARTER));
            } else if (part == 1) {
              reading.acquire();
              write(storage, "more", 1, QUARTER);
            } else {
              while (zones(storage).get(2).live() > 0) {
                Thread.sleep(1);
              }
              Thread.sleep(100);
              proceed.release();
            }
          });
      assertThat(events).containsSubsequence("read 2", "reset 2");
      assertIntact(storage);
    }
  }

  @Test
  void aMappingOutlivesTheCleaningOfItsZone() {
    try (Storage storage = mount()) {
      IntStream.range(0, 32).forEach(n -> write(storage, "t" + n, 1, QUARTER));
      Stream.of("t0", "t1", "t2").forEach(storage::delete);
      try (ReadableFile file = storage.open("t3");
          Mapping mapping = file.map(0, QUARTER).orElseThrow()) {
        write(storage, "more", 1, QUARTER);
        assertThat(zones(storage).get(2).state()).isEqualTo(Zone.State.EMPTY);
        assertThat(mapping.bytes()).isEqualTo(ByteBuffer.wrap(value("t3".hashCode(), QUARTER)));
        assertThat(disk.files().keySet()).anyMatch(name -> name.matches("zone-00002\\.\\d+"));
      }
      assertThat(disk.files().keySet()).noneMatch(name -> name.matches("zone-00002\\.\\d+"));
    }
    disk.assertReleased();
  }

  @Test
  void theCacheSparesReadsAndStaysWithinItsSize() {
    AtomicInteger reads = new AtomicInteger();
    UnaryOperator<ZoneDevice> counted =
        device ->
            new ForwardingDevice(device) {
              @Override
              public void read(int zone, long offset, byte[] into, int from, int length) {
                reads.incrementAndGet();
                super.read(zone, offset, into, from, length);
              }
            };
    int size = 3 << 20;
    byte[] expected = value("t".hashCode(), size);
    long before = UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory();
    try (Storage storage =
        InstrumentedZones.storage(
            disk,
            new Geometry(1 << 20, 12, 4096, 8),
            new VolumeOptions(false, CleaningPolicy.GREEDY, 0, 1 << 20),
            counted)) {
      storage.lock();
      write(storage, "t", 1, size);
      try (ReadableFile file = storage.open("t")) {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
          byte[] piece = new byte[random.nextInt(i % 10 == 0 ? 400_000 : 9000)];
          int from = random.nextInt(size - piece.length);
          file.read(from, piece, 0, piece.length);
          assertThat(piece).isEqualTo(Arrays.copyOfRange(expected, from, from + piece.length));
        }
        file.read(100, new byte[10], 0, 10);
        reads.set(0);
        file.read(200, new byte[10], 0, 10);
        assertThat(reads).hasValue(0);
      }
      assertThat(UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory() - before)
          .isEqualTo(1 << 20);
    }
  }

  @Test
  void aFileCanBeReopenedCutBackAndAppendedTo() {
    byte[] bytes = value("t".hashCode(), 3000);
    try (Storage storage = mount()) {
      try (WritableFile file = storage.create("t", new Placement.Table(1))) {
        file.append(bytes, 0, 1000);
        file.flush();
        file.sync();
      }
      try (WritableFile file = storage.reopen("t", new Placement.Table(1))) {
        file.append(new byte[2 * ZONE], 0, 2 * ZONE);
        file.flush();
      }
      storage.truncate("t", 1000);
      assertThat(zones(storage).stream().mapToLong(Zone::live).sum()).isEqualTo(1024);
      try (WritableFile file = storage.reopen("t", new Placement.Table(1))) {
        file.append(bytes, 1000, 2000);
        file.flush();
        file.sync();
      }
      storage.syncNames();
      disk = disk.afterPowerCut(new Random(1));
    }
    try (Storage storage = mount()) {
      assertThat(read(storage, "t")).isEqualTo(bytes);
    }
  }

  @Test
  void aZoneThatOneFileHadToItselfGoesWithIt() {
    try (Storage storage = mount()) {
      try (WritableFile file = storage.create("t", new Placement.Table(1, 7))) {
        file.append(new byte[100], 0, 100);
        file.flush();
      }
      storage.delete("t");
      assertThat(zones(storage)).noneMatch(zone -> zone.state() == Zone.State.WRITING);
    }
  }

  /** Gives zones conditions, which the test may change at any time. */
  private static UnaryOperator<ZoneDevice> worn(Map<Integer, Condition> conditions) {
    return device ->
        new ForwardingDevice(device) {
          @Override
          public List<ZoneReport> report() {
            List<ZoneReport> zones = new ArrayList<>(super.report());
            conditions.forEach(
                (zone, condition) ->
                    zones.set(
                        zone,
                        new ZoneReport(
                            condition,
                            ZONE,
                            condition == Condition.READ_ONLY ? zones.get(zone).pointer() : 0)));
            return zones;
          }

          @Override
          public void write(int zone, long offset, byte[] bytes, int from, int length) {
            requireSound(zone);
            super.write(zone, offset, bytes, from, length);
          }

          @Override
          public void reset(int zone) {
            requireSound(zone);
            super.reset(zone);
          }

          private void requireSound(int zone) {
            if (conditions.containsKey(zone)) {
              throw new StoreException("Zone " + zone + " is " + conditions.get(zone) + ".");
            }
          }
        };
  }

  @Test
  void unusableZonesAreSkipped() {
    Geometry geometry = new Geometry(ZONE, 20, 512, 8);
    Map<Integer, Condition> conditions =
        new HashMap<>(
            Map.of(0, Condition.CONVENTIONAL, 2, Condition.OFFLINE, 5, Condition.READ_ONLY));
    try (Storage storage =
        InstrumentedZones.storage(disk, geometry, InstrumentedZones.PER_LEVEL, worn(conditions))) {
      storage.lock();
      long capacity = storage.zones().orElseThrow().capacity();
      IntStream.range(0, 3).forEach(n -> write(storage, "kept" + n, 1, ZONE));
      conditions.put(4, Condition.OFFLINE);
      storage.delete("kept0");
      assertThat(storage.zones().orElseThrow().capacity()).isLessThan(capacity);
      for (int n = 0; n < 40; n++) {
        write(storage, "passing", 2, ZONE);
      }
      assertThat(zones(storage).subList(0, 6))
          .extracting(Zone::state)
          .containsExactly(
              Zone.State.CONVENTIONAL,
              Zone.State.JOURNAL,
              Zone.State.OFFLINE,
              Zone.State.JOURNAL,
              Zone.State.OFFLINE,
              Zone.State.READ_ONLY);
    }
    conditions.put(6, Condition.READ_ONLY);
    conditions.put(7, Condition.OFFLINE);
    try (Storage storage =
        InstrumentedZones.storage(disk, geometry, InstrumentedZones.PER_LEVEL, worn(conditions))) {
      storage.lock();
      assertThat(read(storage, "kept1")).isEqualTo(value("kept1".hashCode(), ZONE));
      assertThatThrownBy(() -> read(storage, "kept2"))
          .isInstanceOf(CorruptionException.class)
          .hasMessageContaining("zone 7");
      Stream.of("kept1", "kept2").forEach(storage::delete);
      for (int n = 0; n < 40; n++) {
        write(storage, "passing", 2, ZONE);
      }
      assertIntact(storage);
    }
  }

  @ParameterizedTest
  @CsvSource({"0", "1"})
  void aStoreCanBeReadWhenAZoneOfItsJournalIsReadOnly(int zone) {
    Geometry geometry = new Geometry(ZONE, 20, 512, 8);
    try (Store store =
        InstrumentedZones.open(
            InstrumentedZones.storage(
                disk, geometry, InstrumentedZones.PER_LEVEL, device -> device),
            Map.of())) {
      store.put(key(1), key(2));
    }
    for (int opens = 0; opens < 2; opens++) {
      try (Store store =
          InstrumentedZones.open(
              InstrumentedZones.storage(
                  disk,
                  geometry,
                  InstrumentedZones.PER_LEVEL,
                  worn(Map.of(zone, Condition.READ_ONLY))),
              Map.of())) {
        assertThat(store.get(key(1))).isEqualTo(key(2));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"Log", "Manifest"})
  void anOfflineZoneDoesNotPassForATornTail(String kind) {
    Geometry geometry = new Geometry(ZONE, 20, 512, 8);
    int zone;
    try (Store store =
        InstrumentedZones.open(
            InstrumentedZones.storage(
                disk, geometry, InstrumentedZones.PER_LEVEL, device -> device),
            Map.of("durability", "sync"))) {
      store.put(key(1), key(2));
      zone =
          store.stats().zones().stream()
              .filter(each -> each.holds().toString().contains(kind))
              .findFirst()
              .orElseThrow()
              .index();
      disk = disk.afterPowerCut(new Random(1));
    }
    Storage failed =
        InstrumentedZones.storage(
            disk, geometry, InstrumentedZones.PER_LEVEL, worn(Map.of(zone, Condition.OFFLINE)));
    assertThatThrownBy(() -> InstrumentedZones.open(failed, Map.of()))
        .isInstanceOf(CorruptionException.class)
        .hasMessageContaining("offline");
  }

  @Test
  void aDriveIsFormattedOnlyOnRequest() {
    DeviceSource drive =
        new DeviceSource() {
          @Override
          public String location() {
            return "the drive";
          }

          @Override
          public ZoneDevice open() {
            return EmulatedDevice.open(disk.storage(), () -> GEOMETRY);
          }
        };
    try (ZoneDevice device = drive.open()) {
      device.write(0, 0, value(1, 1024), 0, 1024);
      device.write(7, 0, value(2, 1024), 0, 1024);
    }
    Map<String, byte[]> before = disk.files();
    assertThatThrownBy(
            () ->
                InstrumentedZones.open(
                    new ZonedStorage(drive, InstrumentedZones.PER_LEVEL), Map.of()))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("tegula format the drive --yes");
    assertThat(disk.files()).containsExactlyEntriesOf(before);

    for (int formats = 0; formats < 2; formats++) {
      try (ZoneDevice device = drive.open()) {
        ZonedStorage.format(device);
        assertThat(device.report().get(7).pointer()).isZero();
      }
      try (Store store =
          InstrumentedZones.open(new ZonedStorage(drive, InstrumentedZones.PER_LEVEL), Map.of())) {
        assertThat(store.get(key(1))).isNull();
        store.put(key(1), key(2));
      }
    }
  }
}
