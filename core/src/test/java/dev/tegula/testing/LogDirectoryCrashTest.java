package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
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
          Set<String> written = new HashSet<>();
          simulation.disk.observe(
              (operation, name) -> {
                if (operation.writes()) {
                  written.add(name);
                  crashes.strikeAside();
                }
              });
          for (int step = 0; step < 300 && crashes.count() < 200; step++) {
            simulation.step();
            crashes.rethrow();
          }
          simulation.run(0);
          crashes.rethrow();
          assertThat(written).anyMatch(name -> name.startsWith(SimulatedDisk.LOG_DIRECTORY));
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
}
