package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.internal.util.Scheduler;
import dev.tegula.testing.Data;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Back-pressure and failures, on a scheduler that runs a job only when a caller has to wait. */
class BackgroundTest {
  private final SimulatedDisk disk = new SimulatedDisk();
  private final SeededScheduler scheduler = new SeededScheduler(1, () -> {});

  private static void put(Store store, int from, int to) {
    IntStream.range(from, to).forEach(i -> store.put(key(i * 7919L % 10_007), value(i, 100)));
  }

  private void failTables(SimulatedDisk.Operation failing, Supplier<RuntimeException> failure) {
    disk.observe(
        (operation, name) -> {
          if (operation == failing && name.endsWith(".table")) {
            throw failure.get();
          }
        });
  }

  @Test
  void aCompactionLeavesRoomForItsVersionEdit() {
    ExpectedErrors.ofInjectedFaults(
        () -> {
          for (int spare = -400; spare < 400; spare += 25) {
            SimulatedDisk disk = new SimulatedDisk();
            try (Store store = Simulation.open(disk.storage(), Options.builder().build())) {
              long table = 0;
              for (int round = 0; round < 2; round++) {
                IntStream.range(0, 200).forEach(i -> store.put(key(i), value(i, 100)));
                store.flush();
                table = round == 0 ? store.stats().levelBytes(0) : table;
              }
              store.awaitIdle();
              disk.reportSpace(true);
              disk.limitSpace(table + spare);
              assertThatExceptionOfType(StoreFullException.class).isThrownBy(store::compact);
              assertThat(disk.files().keySet())
                  .filteredOn(name -> name.endsWith(".table"))
                  .hasSizeLessThan(3);
              disk.unlimitSpace();
            }
          }
        });
  }

  @Test
  void writersWaitRatherThanRunUpDebt() {
    try (Store store =
        Stores.open(
            disk.storage(),
            scheduler,
            tiny("strategy", "leveled", "level0.trigger", "1", "memtable.count", "3"))) {
      for (int i = 0; i < 100; i++) {
        put(store, 100 * i, 100 * i + 100);
        assertThat(store.stats().memtables()).isLessThanOrEqualTo(3);
        assertThat(store.stats().levelRuns(0)).isLessThanOrEqualTo(3 + 3);
      }

      for (Stats.Stall reason : List.of(Stats.Stall.MEMTABLES, Stats.Stall.COMPACTION)) {
        assertThat(store.stats().stalls(reason)).isPositive();
        assertThat(store.stats().stallTime(reason)).isPositive();
      }
    }
  }

  @Test
  void aFailureIsLoggedCountedAndThrownEvenIfItHasPassed() {
    List<LogRecord> logged = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.tegula");
    logger.setFilter(logged::add);
    RuntimeException cause = new StoreException("The disk hiccuped.");
    try (Store store = Stores.open(disk.storage(), scheduler, tiny())) {
      put(store, 0, 150);
      failTables(SimulatedDisk.Operation.SYNC, () -> cause);
      while (store.stats().failures() == 0) {
        assertThat(scheduler.runOne()).isTrue();
      }
      disk.observe((operation, name) -> {});
      scheduler.runFor(Duration.ofSeconds(1));

      assertThat(store.stats().flushes()).isOne();
      assertThat(store.stats().failures()).isOne();
      assertThat(logged).extracting(LogRecord::getThrown).containsExactly(cause);
      assertThatThrownBy(() -> put(store, 150, 151))
          .isInstanceOf(StoreException.class)
          .hasCause(cause);
      put(store, 150, 151);
    } finally {
      logger.setFilter(null);
    }
  }

  @Test
  void aFailingFlushDoesNotStopASync() {
    try (Store store = Stores.open(disk.storage(), scheduler, tiny())) {
      put(store, 0, 150);
      failTables(SimulatedDisk.Operation.CREATE, () -> new StoreFullException("No space."));
      assertThatThrownBy(store::flush).isInstanceOf(StoreFullException.class);

      store.sync();

      try (Store after =
          Stores.open(
              disk.afterPowerCut(new Random(1)).storage(),
              new SeededScheduler(1, () -> {}),
              tiny())) {
        assertThat(Data.entries(after.scan(KeyRange.all()))).hasSize(150);
      }
    }
  }

  @Test
  void aCursorThatHasFailedDoesNotSkipAhead() {
    try (Store store = Stores.open(disk.storage(), scheduler, tiny("read.mode", "positional"))) {
      put(store, 0, 1000);
      store.flush();
      try (Cursor cursor = store.scan(KeyRange.all())) {
        failTables(SimulatedDisk.Operation.READ, () -> new StoreException("The disk hiccuped."));
        assertThatThrownBy(cursor::next).isInstanceOf(StoreException.class);
        disk.observe((operation, name) -> {});

        assertThatThrownBy(cursor::next).hasMessageContaining("hiccuped");
        cursor.seek(key(0));
        assertThat(Data.entries(cursor)).hasSize(1000);
      }
    }
  }

  @Test
  void writesResumeAfterATimeWithNoThreadsToBeHad() {
    AtomicBoolean exhausted = new AtomicBoolean(true);
    Scheduler scarce =
        new Scheduler() {
          private void requireThread() {
            if (exhausted.get()) {
              throw new OutOfMemoryError("unable to create native thread");
            }
          }

          @Override
          public void execute(Runnable task) {
            requireThread();
            scheduler.execute(task);
          }

          @Override
          public void executeLater(Runnable task, Duration delay) {
            requireThread();
            scheduler.executeLater(task, delay);
          }

          @Override
          public void await(Lock lock, Condition changed) {
            scheduler.await(lock, changed);
          }

          @Override
          public long nanoTime() {
            return scheduler.nanoTime();
          }

          @Override
          public void close() {}
        };
    try (Store store = Stores.open(disk.storage(), scarce, tiny())) {
      assertThatThrownBy(() -> put(store, 0, 1000)).hasRootCauseInstanceOf(OutOfMemoryError.class);
      exhausted.set(false);
      scheduler.advance(Duration.ofSeconds(1));
      assertThatThrownBy(() -> put(store, 0, 1))
          .as("the call that starts the next try")
          .isInstanceOf(StoreException.class);
      scheduler.runFor(Duration.ofSeconds(1));

      put(store, 0, 1000);
    }
  }

  @Test
  void aTreeGrowsAsDeepAsItsDataNeeds() {
    Options narrow =
        tiny("strategy", "leveled", "level.growth", "2", "level.base", "1K", "table.size", "4K");
    try (Store store = Stores.open(disk.storage(), scheduler, narrow)) {
      put(store, 0, 10_007);
      store.awaitIdle();

      assertThat(store.stats().levels()).isGreaterThan(10);
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(10_007);
    }
  }
}
