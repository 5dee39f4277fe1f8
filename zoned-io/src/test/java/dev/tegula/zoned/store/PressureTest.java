package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.StoreFullException;
import dev.tegula.WriteBatch;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Trees;
import dev.tegula.zoned.emulated.Geometry;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Devices that are nearly or wholly full. */
@ExtendWith(NoLeaks.class)
class PressureTest {
  private static final int VALUE = 1000;

  @TempDir Path folder;

  @Test
  void writersSlowDownButNeverRunOutOfSpace() {
    overwrite(256 << 10, 0.5);
  }

  @Tag("long")
  @Test
  void norDoTheyInTenTimesTheCapacity() {
    overwrite(4 << 20, 10);
  }

  /** Keeps 70% of 64 zones live, overwrites them, fills the rest, and deletes everything. */
  private void overwrite(long zoneSize, double capacities) {
    long capacity = 64 * zoneSize;
    int keys = (int) (0.7 * capacity / (VALUE + key(0).length));
    long[] versions = new long[keys];
    try (Store store = Store.open(folder, options(zoneSize, 64).build())) {
      Random random = new Random(1);
      for (long n = 0; n < keys + capacities * capacity / VALUE; n++) {
        int key = n < keys ? (int) (n * 1_000_003 % keys) : random.nextInt(keys);
        versions[key] = n;
        store.put(key(key), value(n, VALUE));
      }
      System.out.println(store.stats());
      assertThat(store.stats().failures()).isZero();
      assertThat(store.stats().stalls(Stats.Stall.SPACE)).isPositive();
      assertThat(store.stats().bytesWritten(Stats.Cause.CLEANING)).isPositive();

      long end = fill(store, keys);
      for (int key = 0; key < keys; key++) {
        assertThat(store.get(key(key))).isEqualTo(value(versions[key], VALUE));
      }
      LongStream.range(0, end).forEach(key -> store.delete(key(key * 1_000_003 % end)));
      store.put(key(0), value(0, VALUE));
      store.compact();
      assertThat(store.stats().zones())
          .filteredOn(zone -> zone.state() == Zone.State.EMPTY)
          .hasSizeGreaterThan(54);
      assertThat(store.stats().failures()).isZero();
    }
  }

  private static Options.Builder options(long zoneSize, int zones) {
    return Options.builder()
        .storage("emulated-zones")
        .zoneSize(zoneSize)
        .zoneCount(zones)
        .durability(Durability.BUFFERED);
  }

  /** Puts new keys until one is refused, and returns that one. */
  private static long fill(Store store, long first) {
    AtomicLong next = new AtomicLong(first);
    assertThatThrownBy(
            () -> {
              while (true) {
                store.put(key(next.get()), value(next.get(), VALUE));
                next.incrementAndGet();
              }
            })
        .isInstanceOf(StoreFullException.class)
        .hasMessageContaining("Delete keys");
    assertThat(store.get(key(next.get()))).isNull();
    return next.get();
  }

  @Test
  void aSnapshotThatHoldsTheSpaceGivesItBackWhenClosed() {
    try (Store store = Store.open(folder, options(128 << 10, 32).build())) {
      long end = fill(store, 0);
      try (Snapshot snapshot = store.snapshot()) {
        LongStream.range(0, end / 5).forEach(key -> store.delete(key(key)));
        assertThatThrownBy(() -> store.put(key(0), new byte[100_000]))
            .isInstanceOf(StoreFullException.class);
        assertThat(snapshot.get(key(0))).isEqualTo(value(0, VALUE));
      }
      store.put(key(0), new byte[100_000]);
    }
  }

  @Test
  void aFullStoreReopensAndCanBeEmptied() {
    long end;
    try (Store store =
        Store.open(folder, options(128 << 10, 32).durability(Durability.LOGGED).build())) {
      end = fill(store, 0);
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.get(key(end - 1))).isEqualTo(value(end - 1, VALUE));
      LongStream.range(0, end).forEach(key -> store.delete(key(key)));
      assertThat(fill(store, 0)).isGreaterThan(end * 9 / 10);
    }
  }

  @Test
  void turningCompressionOffDoesNotStopWrites() {
    int keys = 20_000;
    try (Store store =
        Store.open(folder, options(128 << 10, 32).set("compression", "zstd").build())) {
      LongStream.range(0, keys).forEach(n -> store.put(scattered(n), new byte[VALUE]));
      store.compact();
    }
    try (Store store =
        Store.open(folder, Options.from(Map.of("compression", "none", "durability", "buffered")))) {
      assertThat((long) keys * VALUE).isGreaterThan(4 * store.stats().usableZoneBytes());
      LongStream.range(0, 1000).forEach(n -> store.put(scattered(n * 20), value(n, 100)));
      store.compact();
      assertThat(store.get(scattered(keys - 1))).isEqualTo(new byte[VALUE]);
      assertThat(store.stats().failures()).isZero();
    }
  }

  /** Each flush spans all keys, so merging it down needs room for a second copy of a level. */
  @Test
  void aMergeThatCannotFitDoesNotBlockDeletes() {
    Options.Builder options = options(128 << 10, 32);
    long end;
    try (Store store = Store.open(folder, options.build())) {
      end = fill(store, 0);
    }
    try (Store store = Store.open(folder, options.set("level0.trigger", "1").build())) {
      for (long n = 0; n < 20; n++) {
        store.write(new WriteBatch().delete(key(n)).delete(key(end - 1 - n)));
        store.flush();
        store.awaitIdle();
      }
      LongStream.range(0, end).filter(n -> n % 4 > 0).forEach(n -> store.delete(key(n)));
      LongStream.range(0, end / 8).forEach(n -> store.put(key(end + n), value(n, VALUE)));
      assertThat(store.stats().failures()).isZero();
    }
  }

  /** Sizes that are far too large or small for the device must not leave it stuck. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "200, filter.bits, 10",
    "1000, memtable.size, 64M",
    "1000, table.size, 2M",
    "1000, level.base, 256M",
    "1000, table.size, 1K",
    "1000, strategy, wisckey",
    "1000, strategy, lwc",
    "1000, strategy, lsm-trie",
    "4, strategy, lsm-trie",
    "1000, strategy, gear",
    "1000, strategy, smrdb"
  })
  void aStoreThatRefusesPutsCanBeEmptied(int valueSize, String option, String choice) {
    fillAndEmpty(
        options(64 << 10, 40).set("lsm-trie.filter.memory", "0").set(option, choice), valueSize);
  }

  /** These are the smallest tables that are cut into pieces, so padding takes the most. */
  @Tag("slow")
  @Test
  void soCanOneWhosePiecesAreTwoBlocks() {
    fillAndEmpty(options(256 << 10, 32).tableSize(64 << 10), VALUE);
  }

  @Test
  void tablesOfOneBlockAreNotCutIntoPieces() {
    try (Store store = Store.open(folder, options(64 << 10, 40).build())) {
      LongStream.range(0, 1500).forEach(n -> store.put(scattered(n), value(n, 200)));
      store.awaitIdle();

      Tree tree = Trees.of(store);
      assertThat(tree.depth()).isGreaterThan(2);
      assertThat(IntStream.range(1, tree.depth()))
          .allMatch(level -> tree.level(level).stacks(2).isEmpty());
    }
  }

  private void fillAndEmpty(Options.Builder options, int valueSize) {
    try (Store store = Store.open(folder, options.build())) {
      AtomicLong count = new AtomicLong();
      assertThatThrownBy(
              () -> {
                while (true) {
                  store.put(scattered(count.get()), value(count.get(), valueSize));
                  count.incrementAndGet();
                }
              })
          .hasMessageContaining("Delete keys");
      assertThat(count.get() * (valueSize + 30)).isGreaterThan(store.stats().usableZoneBytes() / 4);
      LongStream.range(0, count.get()).forEach(n -> store.delete(scattered(n)));
      store.put(key(0), value(0, 100_000));
      assertThat(store.stats().failures()).isZero();
    }
  }

  @Tag("long")
  @Test
  void soCanOneOfTinyValues() {
    aStoreThatRefusesPutsCanBeEmptied(20, "filter.bits", "10");
  }

  @Test
  void aWriteLargerThanTheDeviceIsRefusedAtOnce() {
    try (Store store = Store.open(folder, options(128 << 10, 32).build())) {
      assertThatThrownBy(() -> store.put(key(0), new byte[8 << 20]))
          .isInstanceOf(StoreFullException.class);
      store.put(key(0), new byte[500_000]);
      assertThat(store.stats().failures()).isZero();
    }
  }

  /** The device itself refuses a write off the pointer, or beyond its 14 active zones. */
  @Test
  void aRandomFillReachesTheAdvertisedSizeThroughCrashes() {
    Geometry geometry = new Geometry(256 << 10, 100, 4096, 14);
    Seeds.spend(
        1,
        "fills with 20 crashes",
        seed -> {
          Random random = new Random(seed);
          SimulatedDisk disk = new SimulatedDisk();
          long synced = 0;
          for (int round = 1; round <= 21; round++) {
            Storage storage =
                InstrumentedZones.storage(
                    disk, geometry, InstrumentedZones.PER_LEVEL, device -> device);
            try (Store store = InstrumentedZones.open(storage, Map.of("durability", "buffered"))) {
              for (long n = 0; n < synced; n += 1 + random.nextInt(50)) {
                assertThat(store.get(scattered(n))).isEqualTo(value(n, VALUE));
              }
              long goal = store.stats().usableZoneBytes() * round / 21 * 92 / 100 / (VALUE + 12);
              for (; synced < goal; synced++) {
                store.put(scattered(synced), value(synced, VALUE));
              }
              store.sync();
              IntStream.range(0, random.nextInt(100)).forEach(n -> store.delete(key(n)));
              assertThat(store.stats().failures()).isZero();
              assertAddsUp(store.stats(), storage);
              disk = random.nextBoolean() ? disk.afterPowerCut(random) : disk.afterKill(random);
              if (round == 21) {
                fill(store, 0);
                assertThat(InstrumentedZones.treeBytes(store.stats()))
                    .isGreaterThan(store.stats().usableZoneBytes() * 95 / 100);
              }
            }
          }
          return 1;
        });
  }

  private static byte[] scattered(long n) {
    return encode(n * 0x9E3779B97F4A7C15L);
  }

  /** Live bytes are those of the files, and the rest of the device is dead, free or reserved. */
  private static void assertAddsUp(Stats stats, Storage storage) {
    long files = 0;
    for (String name : storage.list()) {
      try (ReadableFile file = storage.open(name)) {
        files += file.size();
      }
    }
    Zones zones = storage.zones().orElseThrow();
    long live = stats.zones().stream().mapToLong(Zone::live).sum();
    assertThat(live).isBetween(files, files + 4096L * (2 * storage.list().size() + 40));
    assertThat(live + zones.available()).isEqualTo(zones.capacity());
    assertThat(stats.zones())
        .hasSize(100)
        .allMatch(zone -> zone.dead() >= 0 && zone.written() <= zone.capacity());
  }
}
