package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.StoreLockedException;
import dev.tegula.WriteBatch;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zone;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Usage;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.emulated.Geometry;
import dev.tegula.zoned.volume.CleaningPolicy;
import dev.tegula.zoned.volume.VolumeOptions;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A store on emulated zones, as its user sees it. */
@ExtendWith(NoLeaks.class)
class EmulatedStoreTest {
  private static final Path GOLDEN = Path.of("src/test/resources/formats/1");

  @TempDir Path folder;

  private static Options.Builder zones() {
    return Options.builder().storage("emulated-zones");
  }

  private static Options.Builder small() {
    return zones().zoneSize(1 << 20).zoneCount(64).durability(Durability.BUFFERED);
  }

  private static void load(Store store, int keys, int valueSize) {
    for (long n = 0; n < keys; n++) {
      store.put(key(n * 7919 % keys), value(n * 7919 % keys, valueSize));
    }
    store.flush();
    store.awaitIdle();
  }

  @Test
  void aFewKeysTakeLittleDiskAndReopenWithNoOptions() throws IOException {
    try (Store store = Store.open(folder, zones().build())) {
      store.put(key(1), key(2));
    }
    assertThat(Folders.size(folder)).isLessThan(100 << 10);
    try (Store store = Store.open(folder)) {
      assertThat(store.get(key(1))).isEqualTo(key(2));
      assertThat(store.options().asMap())
          .containsEntry("storage", "emulated-zones")
          .containsEntry("zone.count", "1024");
      assertThatThrownBy(() -> Store.open(folder)).isInstanceOf(StoreLockedException.class);
    }
  }

  @Test
  void theShapeOfTheZonesCannotChange() {
    Store.open(folder, small().build()).close();
    assertThatThrownBy(() -> Store.open(folder, small().zoneCount(65).build()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("zone.count=64");
    try (Store store = Store.open(folder)) {
      assertThat(store.options().asMap()).containsEntry("zone.size", "1048576");
    }
  }

  @ParameterizedTest
  @CsvSource({"zone.size, 100000", "zone.size, 64K", "zone.active, 4"})
  void aShapeThatCannotWorkIsRefusedWithNothingMade(String key, String value) {
    Path store = folder.resolve("store");
    assertThatThrownBy(() -> Store.open(store, zones().set(key, value).build()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("zone.");
    assertThat(store).doesNotExist();
  }

  @Test
  void neitherKindOfStorageTouchesTheOthersDirectory() throws IOException {
    for (List<String> kinds :
        List.of(List.of("directory", "emulated-zones"), List.of("emulated-zones", "directory"))) {
      Path store = folder.resolve(kinds.get(0));
      Store.open(store, Options.builder().storage(kinds.get(0)).build()).close();
      Map<String, String> before = Folders.fingerprint(store);
      assertThatThrownBy(() -> Store.open(store, Options.builder().storage(kinds.get(1)).build()))
          .hasMessageContaining("holds something other than");
      assertThat(Folders.fingerprint(store)).isEqualTo(before);
    }
  }

  @Test
  void theLogCanBeOnAFileSystem() throws IOException {
    Path tables = folder.resolve("tables");
    Path log = folder.resolve("log");
    try (Store store =
        Store.open(
            tables,
            small().durability(Durability.LOGGED).valuesThreshold(100).logDirectory(log).build())) {
      load(store, 5000, 200);
      store.put(key(-1), key(1));
      assertThat(store.stats().zones())
          .noneMatch(zone -> zone.holds().contains(new Placement.Log()));
      Folders.copy(tables, folder.resolve("killed"));
      Folders.copy(log, folder.resolve("killed-log"));
    }
    try (Store store =
        Store.open(
            folder.resolve("killed"),
            Options.builder().logDirectory(folder.resolve("killed-log")).build())) {
      assertThat(store.get(key(-1))).isEqualTo(key(1));
      assertThat(store.get(key(7))).isEqualTo(value(7, 200));
    }
  }

  @Test
  void bufferedValuesAreWrittenOnceAndLoggedOnesLeaveTheirPaddingBehind() {
    try (Store store =
        Store.open(folder.resolve("buffered"), small().strategy("wisckey").build())) {
      load(store, 5000, 4000);
      assertThat(store.stats().writeAmplification()).isLessThan(1.15);
    }
    try (Store store =
        Store.open(
            folder.resolve("logged"),
            small().strategy("wisckey").durability(Durability.LOGGED).build())) {
      load(store, 5000, 1000);
      assertThat(store.stats().zones().stream().mapToLong(Zone::live).sum()).isLessThan(6_000_000);
    }
  }

  @Test
  void tablesEndWithTheirZonesAndAreMapped() throws IOException {
    try (Store store = Store.open(folder, small().tableSize(300_000).build())) {
      load(store, 20_000, 500);
      Stats stats = store.stats();
      assertThat(stats.zones()).allMatch(zone -> zone.holds().size() <= 2);
      assumeTrue(Usage.isKnown());
      assertThat(Usage.of(folder).mappings())
          .isEqualTo(IntStream.range(0, stats.levels()).map(stats::levelRuns).sum());
    }
  }

  @Test
  void everyByteWrittenIsCounted() {
    SimulatedDisk disk = new SimulatedDisk();
    AtomicLong written = new AtomicLong();
    UnaryOperator<ZoneDevice> counted =
        device ->
            new ForwardingDevice(device) {
              @Override
              public void write(int zone, long offset, byte[] bytes, int from, int length) {
                written.addAndGet(length);
                super.write(zone, offset, bytes, from, length);
              }
            };
    Storage storage =
        InstrumentedZones.storage(
            disk,
            new Geometry(128 << 10, 32, 512, 8),
            new VolumeOptions(true, CleaningPolicy.GREEDY, 50, 0),
            counted);
    try (Store store = InstrumentedZones.open(storage, Map.of())) {
      load(store, 3000, 500);
      assertThat(store.stats().bytesWritten(Stats.Cause.CLEANING)).isPositive();
      assertThat(store.stats().bytesWritten()).isEqualTo(written.get());
    }
  }

  @Test
  void metersAndOptionsAreRightAndInTheManual() throws IOException {
    String manual =
        Files.readString(Path.of("../docs/options.md"))
            + Files.readString(Path.of("../docs/metrics.md"));
    MeterRegistry registry = new SimpleMeterRegistry();
    try (Store store = Store.open(folder, small().meterRegistry(registry).build())) {
      load(store, 10_000, 500);
      Stats stats = store.stats();
      assertThat(registry.get("tegula.zones").gauges().stream().mapToDouble(Gauge::value).sum())
          .isEqualTo(64);
      assertThat(registry.get("tegula.zones").tag("state", "journal").gauge().value()).isEqualTo(2);
      assertThat(registry.get("tegula.zones.resets").functionCounter().count())
          .isPositive()
          .isEqualTo((double) stats.zoneResets());
      assertThat(registry.get("tegula.zones.utilisation").gauge().value())
          .isBetween(0.2, 1.0)
          .isEqualTo(stats.zoneUtilisation());
      assertThat(registry.getMeters())
          .allMatch(meter -> manual.contains("`" + meter.getId().getName() + "`"));
      assertThat(store.options().asMap().keySet())
          .allMatch(key -> manual.contains("`" + key + "`"));
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  /** The store was killed with tables, a kept segment and an unflushed log. */
  @Test
  void aStoreOfTheFirstFormatOpens() throws IOException {
    try (Store store = Store.open(Folders.copy(GOLDEN, folder))) {
      for (int n = 0; n < 40; n++) {
        assertThat(store.get(key(n))).isEqualTo(n == 3 ? null : value(n, 10 * n));
      }
    }
  }

  /** Writes that store. A released format's store is never written again. */
  public static void main(String[] arguments) throws IOException {
    Path scratch = Files.createTempDirectory("golden");
    try (Store store =
        Store.open(scratch, small().zoneSize(64 << 10).zoneCount(16).valuesThreshold(50).build())) {
      for (int n = 0; n < 40; n++) {
        store.put(key(n), value(n, 10 * n));
        if (n == 30) {
          store.flush();
        }
      }
      store.write(new WriteBatch().delete(key(3)), Durability.SYNC);
      store.awaitIdle();
      Folders.copy(scratch, GOLDEN);
    }
  }
}
