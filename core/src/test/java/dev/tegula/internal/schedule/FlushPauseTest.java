package dev.tegula.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.StoreException;
import dev.tegula.internal.util.FatalError;
import dev.tegula.testing.SeededScheduler;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

class FlushPauseTest {
  private final SeededScheduler time = new SeededScheduler(1, () -> {});
  private final FlushPause pause =
      new JobScheduler(time, new ErrorHandler(new FatalError(), "here", false, new LongAdder()))
          .flushPause;

  private Duration waited() {
    long start = time.nanoTime();
    pause.await();
    return Duration.ofNanos(time.nanoTime() - start);
  }

  @Test
  void mergesWaitForAFlushThatIsStuckOnlyOnce() {
    pause.during(
        () -> {
          assertThat(waited()).isEqualTo(Duration.ofSeconds(2));
          assertThat(waited()).isZero();
        });
  }

  @Test
  void aFlushThatFailsEndsThePause() {
    assertThatThrownBy(
            () ->
                pause.during(
                    () -> {
                      throw new StoreException("full");
                    }))
        .hasMessage("full");

    assertThat(waited()).isZero();
  }
}
