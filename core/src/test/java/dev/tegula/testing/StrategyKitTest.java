package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the author of a strategy reads when running {@link StoreSuite}. */
class StrategyKitTest {
  private final Logger logger = Logger.getLogger("dev.tegula");
  private final List<LogRecord> logged = new ArrayList<>();

  @BeforeEach
  void captureTheLog() {
    logger.setFilter(entry -> !logged.add(entry));
  }

  @AfterEach
  void releaseTheLog() {
    logger.setFilter(null);
  }

  @Test
  void aBrokenBoundNamesItsQuantityAndLoad() {
    TreeSimulator.Outcome outcome = new TreeSimulator.Outcome(4, 12, 8.5, 1.5, 1, 0, Map.of());
    Bounds met = new Bounds(4, 12, 8.6, 1.6);
    met.check(Load.ZIPFIAN, outcome);

    Map.of(
            "depth", met.withDepth(3),
            "stack", met.withStack(11),
            "write amplification", met.withWriteAmplification(8.5),
            "space amplification", met.withSpaceAmplification(1.5))
        .forEach(
            (quantity, broken) ->
                assertThatThrownBy(() -> broken.check(Load.ZIPFIAN, outcome))
                    .hasMessageContainingAll(quantity, "ZIPFIAN", "StoreSuite.bounds"));
  }

  @Test
  void injectedFaultsStayOutOfTheLog() {
    Runnable outages =
        () -> {
          Simulation simulation = new Simulation(1, Map.of(), Medium.DIRECTORY);
          new Faults(simulation, new Crashes(1, simulation)).run(12);
        };

    ExpectedErrors.ofInjectedFaults(outages);
    assertThat(logged).extracting(LogRecord::getLevel).doesNotContain(Level.SEVERE);

    outages.run();
    assertThat(logged).extracting(LogRecord::getLevel).contains(Level.SEVERE);
  }

  @Test
  void otherFailuresAreStillLogged() {
    Throwable bug = new StoreException("A compaction failed.", new IllegalStateException());
    bug.setStackTrace(
        new StackTraceElement[] {new StackTraceElement("my.Strategy", "next", "", 1)});

    ExpectedErrors.ofInjectedFaults(() -> logger.log(Level.SEVERE, "Failed.", bug));
    ExpectedErrors.ofDamage(
        () -> {
          logger.log(Level.SEVERE, "Failed.", new CorruptionException("A table is missing."));
          logger.log(Level.SEVERE, "Failed.", bug);
        });

    assertThat(logged).extracting(LogRecord::getThrown).containsExactly(bug, bug);
  }

  @Test
  void aHangIsReportedWithItsSeedAndStacks() throws Exception {
    CompletableFuture<String> report = new CompletableFuture<>();
    Watchdog.arm("Replay with -Dtegula.seed=7.", Duration.ofMillis(1), report::complete);
    assertThat(report.get())
        .startsWith(
            "StrategyKitTest.aHangIsReportedWithItsSeedAndStacks may be hanging. Replay with -Dtegula.seed=7.")
        .contains("StrategyKitTest.aHangIsReportedWithItsSeedAndStacks(StrategyKitTest.java");
  }
}
