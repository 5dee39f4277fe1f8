package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * The suite's power cuts and faults, for a store whose log is in a directory that is synced
 * separately.
 */
class LogDirectoryCrashTest {
  private static Simulation simulation(long seed) {
    return new Simulation(seed, Map.of("log.directory", "simulated-log"), Medium.DIRECTORY);
  }

  @Test
  void survivesAPowerCutAtEveryStorageOperation() {
    Seeds.spend(
        800,
        "crash points",
        seed -> {
          Simulation simulation = simulation(seed);
          Crashes crashes = new Crashes(seed, simulation);
          crashes.strikeAtEveryWrite(200);
          assertThat(simulation.disk.namesIn(SimulatedDisk.LOG_DIRECTORY)).isNotEmpty();
          return crashes.count();
        });
  }

  @Test
  void outlastsFailingAndFullStorage() {
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.spend(
                400,
                "calls that met a fault",
                seed -> {
                  Simulation simulation = simulation(seed);
                  return new Faults(simulation, new Crashes(seed, simulation)).run(12);
                }));
  }

  @Test
  void aKillAndThenAPowerCutWhileTheStoreIsCreatedLeaveItsLogDirectoryUsable() {
    Random random = new Random(1);
    List<SimulatedDisk> cut = new ArrayList<>();
    for (SimulatedDisk killed :
        crashesWhileOpening(new SimulatedDisk(), disk -> disk.afterKill(random))) {
      cut.addAll(crashesWhileOpening(killed, disk -> disk.afterPowerCut(random)));
    }
    assertThat(cut).isNotEmpty().allSatisfy(disk -> open(disk).close());
  }

  private static List<SimulatedDisk> crashesWhileOpening(
      SimulatedDisk disk, UnaryOperator<SimulatedDisk> crash) {
    List<SimulatedDisk> left = new ArrayList<>();
    disk.observe(
        (operation, name) -> {
          if (operation.writes()) {
            left.add(crash.apply(disk));
          }
        });
    open(disk).close();
    return left;
  }

  private static Store open(SimulatedDisk disk) {
    return Stores.open(
        disk.storage(),
        disk.logDirectory(),
        new SeededScheduler(1, () -> {}),
        Options.from(Map.of("log.directory", "simulated-log")),
        1);
  }
}
