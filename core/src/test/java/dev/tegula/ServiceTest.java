package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.tegula.internal.util.ThreadPool;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Data;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.testing.Threads;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a service needs of a store beyond its data: limits, deadlines, types and diagnosis. */
@ExtendWith(NoLeaks.class)
class ServiceTest {
  @TempDir Path folder;

  @Test
  void storesShareABudgetsMemoryAndThreads() {
    Budget budget = Budget.of(4 << 20, 2);
    List<Store> stores =
        IntStream.range(0, 16)
            .mapToObj(
                n ->
                    Store.open(
                        folder.resolve("store" + n), Options.builder().budget(budget).build()))
            .toList();
    AtomicLong most = new AtomicLong();
    Threads.race(
        3,
        thread -> {
          Random random = new Random(thread);
          for (int n = thread; n < 30_000; n += 3) {
            // Half the stores go quiet, and must give their memory up all the same.
            stores.get(random.nextInt(n < 10_000 ? 16 : 8)).put(key(n), value(n, 1000));
            most.accumulateAndGet(budget.memtableBytes(), Math::max);
          }
        });
    assertThat(most.get()).isBetween(2L << 20, 6L << 20);
    assertThat(
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("tegula-")))
        .hasSizeLessThan(12);
    assertThat(stores.stream().mapToInt(store -> Data.entries(store.scanUnordered()).size()).sum())
        .isEqualTo(30_000);
    stores.forEach(Store::close);
    assertThat(budget.memtableBytes()).isZero();
  }

  /** Returns storage on which no table can be made while the gate is held. */
  private static Storage gated(Storage storage, Semaphore gate) {
    return Reflection.newProxy(
        Storage.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("create") && arguments[0].toString().endsWith(".table")) {
            gate.acquire();
            gate.release();
          }
          return method.invoke(storage, arguments);
        });
  }

  @Test
  void aStalledWriteFailsUnappliedWithTheReason() {
    Semaphore gate = new Semaphore(0);
    Options options = tiny("write.timeout", "50 ms");
    try (Store store =
        Stores.open(
            gated(Storage.directory(folder), gate), new ThreadPool(4).newMember(), options)) {
      Threads.race(
          3,
          thread -> {
            AtomicInteger next = new AtomicInteger(thread * 100_000);
            assertThatThrownBy(
                    () -> {
                      while (true) {
                        store.put(key(next.incrementAndGet()), value(0, 100));
                      }
                    })
                .isInstanceOfSatisfying(
                    StoreStalledException.class,
                    e -> assertThat(e.reason()).isEqualTo(Stats.Stall.MEMTABLES));
            assertThat(store.get(key(next.get()))).isNull();
          });
      assertThat(store.stats().stalls(Stats.Stall.MEMTABLES)).isPositive();
      gate.release();
      store.awaitIdle();
      store.put(key(0), key(0));
    } finally {
      gate.release();
    }
  }

  @Test
  void aLostCursorOrSnapshotIsReleasedAndReported() {
    List<LogRecord> records = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("dev.tegula");
    java.util.logging.Level level = logger.getLevel();
    logger.setLevel(java.util.logging.Level.WARNING);
    logger.setFilter(each -> !records.add(each));
    SeededScheduler scheduler = new SeededScheduler(0, () -> {});
    try (Store store =
            Stores.open(new SimulatedDisk().storage(), scheduler, tiny("leaks.trace", "true"));
        Cursor kept = store.scanUnordered()) {
      store.snapshot().scan(KeyRange.all());
      store.snapshot().close();
      while (store.stats().leaks() < 2) {
        System.gc();
        scheduler.runFor(Duration.ofSeconds(2));
      }
      assertThat(kept.next()).isFalse();
      assertThat(List.of(store.stats().snapshots(), store.stats().cursors())).containsExactly(0, 1);
      assertThat(records)
          .hasSize(2)
          .allSatisfy(
              each ->
                  assertThat(each.getThrown()).hasStackTraceContaining("aLostCursorOrSnapshot"));
    } finally {
      logger.setFilter(null);
      logger.setLevel(level);
    }
  }

  @Test
  void theFlightRecorderSeesFlushesCompactionsAndStalls() throws IOException {
    try (Recording recording = new Recording()) {
      recording.start();
      try (Store store = Simulation.open(new SimulatedDisk().storage(), tiny())) {
        IntStream.range(0, 2000).forEach(n -> store.put(key(n * 7919 % 2000), value(n, 100)));
        store.compact();
      }
      recording.dump(folder.resolve("events.jfr"));
    }
    assertThat(RecordingFile.readAllEvents(folder.resolve("events.jfr")))
        .extracting(event -> event.getEventType().getName())
        .contains("dev.tegula.Flush", "dev.tegula.Compaction", "dev.tegula.Stall");
  }

  private static long allocated() throws JMException {
    return (long)
        ManagementFactory.getPlatformMBeanServer()
            .getAttribute(
                new ObjectName("java.lang:type=Threading"), "CurrentThreadAllocatedBytes");
  }

  @Test
  void aGetIntoABufferAllocatesNothing() throws JMException {
    long unused = allocated();
    byte[][] keys = {key(1), key(2), key(3)};
    ByteBuffer buffer = ByteBuffer.allocateDirect(100);
    try (Store store = Store.open(folder)) {
      store.put(keys[0], value(0, 100));
      store.flush();
      store.put(keys[1], value(1, 100));
      long before = 0;
      for (int n = -1000; n < 30_000; n++) {
        before = n == 0 ? allocated() : before;
        if (store.get(keys[Math.floorMod(n, 3)], buffer.clear())
            != (Math.floorMod(n, 3) < 2 ? 100 : -1)) {
          throw new AssertionError("A value has the wrong size.");
        }
      }
      assertThat(allocated() - before).isLessThan(30_000);
    }
  }

  @Test
  void aCursorReadsIntoBuffersWithoutAllocating() throws JMException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(200);
    try (Store store = Store.open(folder)) {
      IntStream.range(0, 30_000).forEach(n -> store.put(key(n), value(n, 100)));
      store.flush();
      assertThat(entries(store.scan(KeyRange.all())))
          .hasSize(30_000); // A block's first read costs more.
      try (Cursor cursor = store.scan(KeyRange.all())) {
        long before = 0;
        for (int n = -1000; cursor.next(); n++) {
          before = n == 0 ? allocated() : before;
          cursor.readKey(buffer.clear());
          cursor.readValue(buffer);
        }
        assertThat(allocated() - before).isLessThan(30_000);
        assertThat(buffer.flip())
            .isEqualTo(ByteBuffer.allocate(200).put(key(29_999)).put(value(29_999, 100)).flip());
      }
    }
  }

  @Test
  void aPutAllocatesNothing() throws JMException {
    byte[] key = key(1);
    byte[] value = value(1, 8);
    try (Store store = Store.open(folder)) {
      long before = allocated();
      for (int n = -1000; n < 100_000; n++) {
        before = n == 0 ? allocated() : before;
        store.put(key, value);
      }
      // Taking memory for the memtable and the log costs a little, but far less than an object a
      // put.
      assertThat(allocated() - before).isLessThan(400_000);
    }
  }

  @Test
  void aTypedViewSortsNumbersAndClosesItsStreams() {
    try (Store store = Store.open(folder)) {
      TypedStore<Long, String> names = store.typed(Codec.longs(), Codec.strings());
      LongStream.of(5, Long.MIN_VALUE, -1, 0, Long.MAX_VALUE).forEach(n -> names.put(n, "é" + n));
      assertThat(names.update(5L, old -> old + "!")).isEqualTo("é5!");
      assertThat(names.compareAndSet(0L, "é0", null)).isTrue();
      assertThat(names.getAll(List.of(0L, -1L))).containsExactly(null, "é-1");
      try (Stream<Map.Entry<Long, String>> all = names.stream();
          Stream<Map.Entry<Long, String>> some = names.stream(-1L, 6L)) {
        assertThat(all.map(Map.Entry::getKey).toList())
            .containsExactly(Long.MIN_VALUE, -1L, 5L, Long.MAX_VALUE);
        assertThat(some.map(Map.Entry::getValue).toList()).containsExactly("é-1", "é5!");
      }
      assertThat(store.stats().cursors()).isZero();
      assertThatIllegalArgumentException().isThrownBy(() -> names.put(1L, "\uD800"));
      store.put(Codec.longs().encode(1L), new byte[] {(byte) 0xFF});
      assertThatIllegalArgumentException()
          .isThrownBy(() -> names.get(1L))
          .withMessageContaining("UTF-8");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "zstd"})
  void compressionShrinksWhatItCanAndOldBlocksStayReadable(String codec) {
    IntFunction<byte[]> text =
        n -> n % 100 == 0 ? value(n, 5000) : bytes(("row " + n).repeat(n == 1 ? 1 << 20 : 30));
    try (Store store =
        Store.open(folder, Options.builder().compression(codec).valuesInTree().build())) {
      IntStream.range(2, 2000).forEach(n -> store.put(key(n), text.apply(n)));
      store.flush();
      assertThat(Stores.tree(store).bytes()).isBetween(95_000L, store.stats().userBytes() / 3);
      store.put(key(1), text.apply(1));
    }
    try (Store store = Store.open(folder, Options.builder().compression("none").build())) {
      IntStream.range(1, 2000).forEach(n -> assertThat(store.get(key(n))).isEqualTo(text.apply(n)));
      store.verify();
    }
  }
}
