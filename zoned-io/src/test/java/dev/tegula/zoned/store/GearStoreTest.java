package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.StoreFullException;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Zone;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.emulated.Geometry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The strategies that need zones, on real files. */
@ExtendWith(NoLeaks.class)
class GearStoreTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"gear", "smrdb"})
  void aPlainDirectoryGetsZonesWithTheLogBesideThem(String strategy) throws IOException {
    Path home = folder.resolve("home");
    try (Store store = Store.open(home, Options.builder().strategy(strategy).build())) {
      store.put(key(1), key(2));
      assertThat(store.options().asMap()).containsEntry("storage", "emulated-zones");
      assertThat(Folders.files(home.resolve("log"), ".log")).hasSize(1);
      Folders.copy(home, folder.resolve("killed"));
      store.put(key(1), key(3));
    }
    try (Store copy = Store.open(folder.resolve("killed"));
        Store moved = Store.open(Files.move(home, folder.resolve("moved")))) {
      assertThat(copy.get(key(1))).isEqualTo(key(2));
      assertThat(moved.get(key(1))).isEqualTo(key(3));
    }
  }

  @Test
  void aCopyOfTheZonesAloneCannotTakeTheLog() throws IOException {
    Path home = folder.resolve("home");
    Store.open(home, Options.builder().strategy("gear").logDirectory(folder.resolve("log")).build())
        .close();
    Path copy = Folders.copy(home, folder.resolve("copy"));
    assertThatThrownBy(() -> Store.open(copy)).hasMessageContaining("is a copy of");
  }

  @Test
  void norCanACopyWhoseLogIsALinkToTheSameDirectory() throws IOException {
    Path home = folder.resolve("home");
    Store.open(home, Options.builder().strategy("gear").build()).close();
    Path elsewhere = Files.move(home.resolve("log"), folder.resolve("elsewhere"));
    Path copy = Folders.copy(home, folder.resolve("copy"));
    Files.createSymbolicLink(home.resolve("log"), elsewhere);
    Files.createSymbolicLink(copy.resolve("log"), elsewhere);
    assertThatThrownBy(() -> Store.open(copy)).hasMessageContaining("is a copy of");
  }

  @Test
  void aRoundaboutPathIsNotRemembered() throws IOException {
    Path detour = Files.createDirectory(folder.resolve("detour"));
    Store.open(folder.resolve("home"), Options.builder().strategy("gear").build()).close();
    Store.open(detour.resolve("../home")).close();
    Files.delete(detour);
    try (Store store = Store.open(folder.resolve("home"))) {
      assertThat(store.options().asMap())
          .containsEntry("log.directory", folder.resolve("home/log").toString());
    }
  }

  @Test
  void aChangeOfStrategyThatCouldNotCompactIsRefused() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Store store = open(disk, "smrdb")) {
      load(store, 0, 55_000, true);
    }
    assertThatThrownBy(() -> open(disk, "gear"))
        .isInstanceOf(StoreFullException.class)
        .hasMessageContaining("compact() under smrdb");
    try (Store store = open(disk, "smrdb")) {
      store.compact();
    }
    try (Store store = open(disk, "gear")) {
      load(store, 0, 3000, true);
      assertThat(store.stats().failures()).isZero();
    }
  }

  @Test
  void aStoreOfFilesCannotBecomeOne() {
    try (Store store = Store.open(folder)) {
      store.put(key(1), key(2));
    }
    assertThatThrownBy(
            () ->
                Store.open(folder, Options.builder().strategy("gear").strategyChange(true).build()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("needs zones");
    try (Store store = Store.open(folder)) {
      assertThat(store.get(key(1))).isEqualTo(key(2));
    }
  }

  private static Store open(SimulatedDisk disk, String strategy) {
    return InstrumentedZones.open(
        InstrumentedZones.storage(
            disk,
            new Geometry(256 << 10, 86, 512, ZoneDevice.UNLIMITED),
            InstrumentedZones.PER_LEVEL,
            device -> device),
        Map.of(
            "strategy",
            strategy,
            "strategy.change",
            "true",
            "durability",
            "buffered",
            "memtable.size",
            "20K",
            "table.size",
            "16K",
            "level.base",
            "160K"));
  }

  private static void load(Store store, int from, int to, boolean scattered) {
    for (long n = from; n < to; n++) {
      store.put(encode(scattered ? n * 0x9E3779B97F4A7C15L : n), value(n, 200));
    }
    store.flush();
    store.awaitIdle();
  }

  @Test
  void aDeviceThreeQuartersFullNeedsNoCleaning() {
    try (Store store = open(new SimulatedDisk(), "gear")) {
      load(store, 0, 72_000, true);
      Stats stats = store.stats();
      assertThat(InstrumentedZones.treeBytes(stats)).isGreaterThan(60 * (256 << 10));
      assertThat(stats.bytesWritten(Stats.Cause.CLEANING)).isZero();
      assertThat(stats.bytesWritten(Stats.Cause.RELOCATION)).isLessThan(stats.bytesWritten() / 100);
      assertThat(Stats.Route.values()).allMatch(route -> stats.bytesRouted(route) > 0);
      assertThat(stats.zones()).allMatch(zone -> zone.holds().size() <= 1);
      assertThat(stats.zones())
          .filteredOn(
              zone ->
                  zone.holds().contains(new Placement.Table(3)) && zone.state() == Zone.State.FULL)
          .hasSizeGreaterThan(40)
          .filteredOn(zone -> zone.dead() > zone.capacity() / 10)
          .hasSizeLessThan(2);
    }
  }

  @Test
  void aSequentialLoadRelabelsZones() {
    try (Store store = open(new SimulatedDisk(), "gear")) {
      load(store, 0, 20_000, false);
      assertThat(store.stats().levels()).isEqualTo(4);
      assertThat(store.stats().bytesWritten(Stats.Cause.COMPACTION)).isZero();
      assertThat(store.stats().zones())
          .allMatch(zone -> zone.holds().size() <= 1)
          .anyMatch(zone -> zone.holds().contains(new Placement.Table(3)));
    }
  }

  @Test
  void eachTakesOverTheOthersTree() {
    SimulatedDisk disk = new SimulatedDisk();
    for (String strategy : List.of("leveled", "smrdb", "gear", "smrdb", "gear")) {
      try (Store store = open(disk, strategy)) {
        load(store, 0, 12_000, true);
        LongStream.range(0, 6000).forEach(n -> store.delete(encode(n * 0x9E3779B97F4A7C15L)));
        if (!strategy.equals("leveled")) {
          store.compact();
          assertThat(InstrumentedZones.treeBytes(store.stats()))
              .as(strategy)
              .isLessThan(6000 * 240);
        }
        assertThat(entries(store.scan(KeyRange.all()))).hasSize(6000);
        load(store, 0, 6000, true);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"gear", "smrdb", "leveled", "lwc"})
  void valuesThatOnlyLookLargerThanAZoneShareATable(String strategy) {
    Options options =
        Options.from(
            Map.of(
                "strategy",
                strategy,
                "storage",
                "emulated-zones",
                "zone.size",
                "1M",
                "zone.count",
                "64",
                "table.size",
                "256K",
                "compression",
                "zstd"));
    try (Store store = Store.open(folder, options)) {
      for (int i = 0; i < 12; i++) {
        store.put(key(i), new byte[1_100_000]);
        store.flush();
      }
      store.awaitIdle();
      store.compact();

      assertThat(Simulation.tree(store).runs()).hasSizeLessThan(4);
    }
  }
}
