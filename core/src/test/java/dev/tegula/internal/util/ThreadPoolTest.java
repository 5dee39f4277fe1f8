package dev.tegula.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.testing.Overflows;
import java.time.Duration;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ThreadPoolTest {
  private static final int IDLE_THREADS = 500;

  @Test
  @Timeout(60)
  void closeWaitsForARunningTaskAfterSubmittersHaveOverflowedTheirStacks() throws Exception {
    ThreadPool pool = new ThreadPool(Integer.MAX_VALUE);
    try (Scheduler neighbour = pool.newMember()) {
      // The neighbour keeps the pool alive, so closing cannot just join the threads. It also starts
      // them in advance, since the JDK's executor may keep a lock if starting one overflows.
      CyclicBarrier allStarted = new CyclicBarrier(IDLE_THREADS + 1);
      IntStream.range(0, IDLE_THREADS)
          .forEach(i -> neighbour.execute(new FutureTask<>(allStarted::await)));
      allStarted.await();

      Scheduler member = pool.newMember();
      Runnable nothing = () -> {};
      Overflows.during(step -> member.execute(nothing));

      AtomicBoolean ended = new AtomicBoolean();
      member.execute(
          () -> {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(300));
            ended.set(true);
          });
      member.close();
      assertThat(ended).isTrue();
    }
  }
}
