package dev.tegula.zoned.store;

import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.spi.Storage;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.emulated.EmulatedSource;
import dev.tegula.zoned.emulated.Geometry;
import dev.tegula.zoned.volume.CleaningPolicy;
import dev.tegula.zoned.volume.VolumeOptions;
import dev.tegula.zoned.volume.ZonedStorage;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A store on emulated zones in memory, whose device a test can watch and alter. */
final class InstrumentedZones {
  static final VolumeOptions PER_LEVEL = new VolumeOptions(false, CleaningPolicy.GREEDY, 0, 0);

  private InstrumentedZones() {}

  static ZonedStorage storage(
      SimulatedDisk disk,
      Geometry geometry,
      VolumeOptions tuning,
      UnaryOperator<ZoneDevice> wrapper) {
    return new ZonedStorage(
        new AlteredSource(new EmulatedSource(disk.storage(), () -> geometry), wrapper), tuning);
  }

  static Store open(Storage storage, Map<String, String> options) {
    return Simulation.open(storage, Options.from(options));
  }

  static long treeBytes(Stats stats) {
    return IntStream.range(0, stats.levels()).mapToLong(stats::levelBytes).sum();
  }
}
