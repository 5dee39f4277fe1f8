package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class SubcompactionTest {
  private static final int KEYS = 5000;

  @TempDir Path folder;

  private static void flushOverlappingRuns(Store store, int from, int to) {
    for (int flush = from; flush < to; flush++) {
      for (int n = flush; n < KEYS; n += 4) {
        store.put(key(n), value(n, 100));
      }
      store.flush();
    }
  }

  /**
   * Returns how often the merge of four runs failed, while its tables could not be made for ten
   * seconds.
   */
  private static long failMerge(long seed, int threads, Throwable failure) {
    SimulatedDisk disk = new SimulatedDisk();
    SeededScheduler scheduler = new SeededScheduler(seed, () -> {});
    Options options =
        Options.builder()
            .strategy("leveled")
            .tableSize(16 << 10)
            .compactionThreads(threads)
            .build();
    try (Store store = Stores.open(disk.storage(), scheduler, options)) {
      flushOverlappingRuns(store, 0, 3);
      IntStream.range(0, KEYS)
          .filter(n -> n % 4 == 3)
          .forEach(n -> store.put(key(n), value(n, 100)));
      AtomicBoolean nested = new AtomicBoolean();
      disk.observe(
          (operation, name) -> {
            if (operation == SimulatedDisk.Operation.SYNC
                && name.endsWith(".table")
                && store.stats().flushes() == 4) {
              if (!nested.getAndSet(true)) {
                // Meanwhile another thread takes the other part.
                IntStream.range(0, 5).forEach(n -> scheduler.runOne());
                nested.set(false);
              }
              ExpectedErrors.throwUndeclared(failure);
            }
          });
      store.flush();
      scheduler.runFor(Duration.ofSeconds(10));
      disk.observe((operation, name) -> {});
      scheduler.runFor(Duration.ofSeconds(10));

      assertThat(store.stats().levelEntries(1)).isEqualTo(KEYS);
      assertThatExceptionOfType(StoreException.class).isThrownBy(() -> store.put(key(0), key(0)));
      return store.stats().failures();
    }
  }

  @Test
  void aCheckedExceptionInAPartFailsTheWholeMerge() {
    ExpectedErrors.ofInjectedFaults(
        () -> Seeds.once(seed -> assertThat(failMerge(seed, 2, new IOException())).isPositive()));
  }

  @Test
  void aSplitMergeThatKeepsFailingIsRetriedLessAndLessOften() {
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.spend(
                3,
                "rounds",
                seed -> {
                  assertThat(failMerge(seed, 2, new StoreException("The disk is broken.")))
                      .isBetween(1L, 12L);
                  return 1;
                }));
  }

  @Test
  void aLargeMergeRunsOnSeveralThreadsAtOnceAndCommitsAsOne() {
    CountDownLatch together = new CountDownLatch(3);
    AtomicInteger met = new AtomicInteger();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    CompactionFilter meeting =
        (key, value) -> {
          if (threads.add(Thread.currentThread())) {
            together.countDown();
            if (Uninterruptibles.awaitUninterruptibly(together, Duration.ofSeconds(20))) {
              met.incrementAndGet();
            }
          }
          return true;
        };
    Options options =
        Options.builder()
            .strategy("leveled")
            .tableSize(16 << 10)
            .compactionThreads(3)
            .compactionFilter(meeting)
            .build();
    try (Store store = Store.open(folder, options)) {
      flushOverlappingRuns(store, 0, 4);
      store.awaitIdle();

      assertThat(met).hasValue(3);
      assertThat(store.stats().compactions()).isEqualTo(1);
      assertThat(store.stats().levelEntries(1)).isEqualTo(KEYS);
      IntStream.range(0, KEYS).forEach(n -> assertThat(store.get(key(n))).isEqualTo(value(n, 100)));
      store.verify();
    }
  }
}
