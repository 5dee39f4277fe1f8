package dev.tegula.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tegula.Stats;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.schedule.ErrorHandler;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.util.FatalError;
import dev.tegula.testing.SeededScheduler;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

class WriteControllerTest {
  private static final Duration STEP = Duration.ofNanos(200_000);

  private final SeededScheduler time = new SeededScheduler(0, () -> {});
  private final Counters counters = new Counters("here");
  private final WriteController controller =
      new WriteController(
          new JobScheduler(
              time, new ErrorHandler(new FatalError(), "here", false, new LongAdder())),
          "here",
          counters,
          Duration.ZERO);

  /**
   * Returns the share of the time that a writer was paused, and checks that each pause was short.
   */
  private double pausedShare(Duration step, double debt) {
    long start = time.nanoTime();
    long paused = 0;
    for (int i = 0; i < 2000; i++) {
      time.advance(step);
      long before = time.nanoTime();
      controller.pace(Stats.Stall.COMPACTION, debt);
      assertThat(Duration.ofNanos(time.nanoTime() - before)).isLessThan(Duration.ofMillis(50));
      paused += time.nanoTime() - before;
    }
    return (double) paused / (time.nanoTime() - start);
  }

  @Test
  void writersPauseLongerAsTheDebtRises() {
    Duration step = Duration.ofMillis(2);
    assertThat(pausedShare(step, 0)).isZero();
    assertThat(pausedShare(step, 0.8)).isCloseTo(0.8, within(0.05));
    assertThat(pausedShare(step, 0.9)).isCloseTo(0.9, within(0.03));
    assertThat(pausedShare(step, 1)).isGreaterThan(0.95);
    assertThat(counters.stalls.get(Stats.Stall.COMPACTION)).isPositive();
  }

  @Test
  void timeThatAWriterSpentIdleCountsAsItsPause() {
    for (int i = 0; i < 100; i++) {
      time.advance(STEP);
      controller.pace(Stats.Stall.COMPACTION, 0.5);
      time.advance(Duration.ofMillis(20));
      controller.pace(Stats.Stall.COMPACTION, 0.5);
    }
    assertThat(counters.stalls.get(Stats.Stall.COMPACTION)).isLessThanOrEqualTo(1);
  }
}
