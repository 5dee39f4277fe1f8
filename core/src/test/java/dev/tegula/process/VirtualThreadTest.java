package dev.tegula.process;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.Cursor;
import dev.tegula.Durability;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import dev.tegula.testing.Data;
import dev.tegula.testing.Jvm;
import dev.tegula.testing.Seeds;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs many virtual threads on one or two carriers, in a JVM that has them. Virtual threads are not
 * preempted, so a wait that spins or pins its carrier hangs the child until the test times out.
 */
@Tag("platform")
class VirtualThreadTest {
  private static final int THREADS = 200;
  private static final int STEPS = 40;
  private static final int KEYS_PER_THREAD = 8;
  private static final int COUNTERS = 2;

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({"1, positional", "2, mapped"})
  void manyVirtualThreadsShareFewCarriers(int carriers, String readMode) throws IOException {
    // The oldest is the hardest case, since a monitor pins its carrier before JDK 24.
    Optional<Jvm> jdk =
        Jvm.installed().stream()
            .filter(each -> each.feature() >= 21)
            .min(Comparator.comparingInt(Jvm::feature));
    assumeTrue(jdk.isPresent(), "Virtual threads need JDK 21 or later. Set JDK25_HOME to one.");
    Jvm child =
        jdk.get()
            .with(
                "-XX:TieredStopAtLevel=1",
                "-Djdk.virtualThreadScheduler.parallelism=" + carriers,
                "-Djdk.virtualThreadScheduler.maxPoolSize=" + carriers);

    Seeds.spend(
        THREADS * STEPS,
        "calls on virtual threads",
        seed -> {
          assertThat(child.run(Clients.class, root.resolve("store" + seed), readMode, seed))
              .isEqualTo(new Jvm.Outcome(0, String.valueOf(THREADS * STEPS), ""));
          return THREADS * STEPS;
        });
  }

  /** Runs the clients, checks the store before and after a reopen, and prints the calls made. */
  public static final class Clients {
    private Clients() {}

    public static void main(String[] arguments) throws Exception {
      Path folder = Path.of(arguments[0]);
      Options options =
          Data.tiny("read.mode", arguments[1], "memtable.count", "2", "values.threshold", "600");
      SplittableRandom seeds = new SplittableRandom(Long.parseLong(arguments[2]));
      ExecutorService threads =
          (ExecutorService)
              Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      AtomicLong increments = new AtomicLong();
      List<Client> clients;
      int calls = 0;
      try (Store store = Store.open(folder, options)) {
        clients =
            IntStream.range(0, THREADS)
                .mapToObj(number -> new Client(store, number, seeds.split(), increments))
                .toList();
        for (Future<Integer> client : threads.invokeAll(clients)) {
          calls += client.get();
        }
        Stats stats = store.stats();
        assertThat(stats.stalls(Stats.Stall.MEMTABLES)).as("stalls").isPositive();
        assertThat(stats.compactions()).as("compactions").isPositive();
        assertThat(stats.failures()).as("failed jobs").isZero();
        check(store, clients, increments.get());
      }
      try (Store store = Store.open(folder, options)) {
        check(store, clients, increments.get());
      }
      System.out.print(calls);
    }

    private static void check(Store store, List<Client> clients, long increments) {
      clients.forEach(client -> client.scan(store));
      assertThat(IntStream.range(0, COUNTERS).mapToLong(i -> decode(store.get(key(i)))).sum())
          .as("the sum of the counters")
          .isEqualTo(increments);
    }
  }

  /** One virtual thread. It is the only writer of its own keys, and shares the counters. */
  @SuppressWarnings("ThreadPriorityCheck") // A yield is how a virtual thread leaves its carrier.
  private static final class Client implements Callable<Integer> {
    private final Store store;
    private final int firstKey;
    private final SplittableRandom random;
    private final AtomicLong increments;
    private final byte[][] expected = new byte[KEYS_PER_THREAD][];

    Client(Store store, int number, SplittableRandom random, AtomicLong increments) {
      this.store = store;
      this.firstKey = COUNTERS + number * KEYS_PER_THREAD;
      this.random = random;
      this.increments = increments;
    }

    @Override
    public Integer call() {
      int calls = 0;
      for (; calls < STEPS; calls++) {
        step(random.nextInt(KEYS_PER_THREAD));
        Thread.yield();
      }
      return calls;
    }

    private void step(int slot) {
      byte[] key = key(firstKey + slot);
      int choice = random.nextInt(200);
      if (choice < 80) {
        store.put(key, nextValue(slot));
      } else if (choice < 95) {
        store.write(new WriteBatch().put(key, nextValue(slot)), Durability.SYNC);
      } else if (choice < 145) {
        assertThat(store.get(key)).isEqualTo(expected[slot]);
      } else if (choice < 170) {
        scan(store);
      } else if (choice < 185) {
        store.transact(
            transaction -> transaction.update(key(slot % COUNTERS), Client::incrementSlowly));
        increments.incrementAndGet();
      } else if (choice < 199) {
        store.update(key(slot % COUNTERS), Client::incrementSlowly);
        increments.incrementAndGet();
      } else {
        store.flush();
      }
    }

    private byte[] nextValue(int slot) {
      expected[slot] = value(random.nextLong(), random.nextInt(700));
      return expected[slot];
    }

    /**
     * Yields, so that updates lose races and then leave their carrier with the commit lock held.
     */
    private static byte[] incrementSlowly(byte[] old) {
      Thread.yield();
      return encode(decode(old) + 1);
    }

    /** Yields at every entry, so that the cursor outlives flushes and may change its carrier. */
    void scan(Store from) {
      KeyRange own = KeyRange.between(key(firstKey), key(firstKey + KEYS_PER_THREAD));
      try (Cursor cursor = from.scan(own)) {
        for (int slot = 0; slot < KEYS_PER_THREAD; slot++) {
          if (expected[slot] != null) {
            assertThat(cursor.next()).isTrue();
            Thread.yield();
            assertThat(cursor.key()).isEqualTo(key(firstKey + slot));
            assertThat(cursor.value()).isEqualTo(expected[slot]);
          }
        }
        assertThat(cursor.next()).isFalse();
      }
    }
  }
}
