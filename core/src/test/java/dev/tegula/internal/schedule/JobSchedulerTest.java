package dev.tegula.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.util.Scheduler;
import dev.tegula.internal.util.ThreadPool;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class JobSchedulerTest {
  @Test
  @Timeout(60)
  void eventsDuringASlowPassTakeNoThreadAndAreHandledAfterIt() throws InterruptedException {
    ThreadPool pool = new ThreadPool(2);
    ErrorHandler errors = new ErrorHandler(new FatalError(), "store", false, new LongAdder());
    JobScheduler scheduler = new JobScheduler(pool.newMember(), errors);
    Semaphore entered = new Semaphore(0);
    CountDownLatch slow = new CountDownLatch(1);
    JobQueue queue =
        scheduler.last.newQueue(
            "test",
            false,
            null,
            () -> {
              entered.release();
              Uninterruptibles.awaitUninterruptibly(slow);
            });
    try (Scheduler neighbour = pool.newMember()) {
      scheduler.start();
      entered.acquire();
      IntStream.range(0, 100).forEach(i -> queue.wake());

      CountDownLatch served = new CountDownLatch(1);
      neighbour.execute(served::countDown);
      served.await();

      slow.countDown();
      scheduler.await(scheduler::isIdle);
      assertThat(entered.availablePermits()).isEqualTo(1);
    } finally {
      slow.countDown();
      scheduler.stop();
    }
  }
}
