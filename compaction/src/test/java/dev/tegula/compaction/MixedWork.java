package dev.tegula.compaction;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import dev.tegula.Codec;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.Store;
import dev.tegula.TypedStore;
import dev.tegula.WriteBatch;
import dev.tegula.testing.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A service's work on a bounded set of keys, in keyspaces of several strategies: transfers in
 * transactions, merged counters, documents with an index, expiring sessions and a queue. It runs
 * until it is killed, and prints the number of committed transfers ten times a second.
 */
final class MixedWork {
  private static final int ACCOUNTS = 10_000;
  private static final int DOCUMENTS = 30_000;
  private static final int QUEUE = 50_000;
  static final Options OPTIONS =
      Options.builder()
          .memtableSize(8 << 20)
          .tableSize(4 << 20)
          .levelBase(16 << 20)
          .valuesSegment(16 << 20)
          .logRetention(32 << 20)
          .build();

  private final Store store;
  private final TypedStore<Long, Long> balances;
  private final TypedStore<String, Long> counters;
  private final TypedStore<Long, byte[]> documents;
  private final TypedStore<Long, Integer> checksums;
  private final TypedStore<Long, byte[]> sessions;
  private final TypedStore<Long, Long> queue;

  MixedWork(Store store) {
    this.store = store;
    balances = store.typed(Codec.longs(), Codec.longs());
    counters = keyspace("counters", "merger", "sum").typed(Codec.strings(), Codec.longs());
    documents = keyspace("documents", "strategy", "wisckey").typed(Codec.longs(), Codec.bytes());
    checksums = keyspace("checksums", "strategy", "lsm-trie").typed(Codec.longs(), Codec.ints());
    sessions = keyspace("sessions", "compression", "lz4").typed(Codec.longs(), Codec.bytes());
    queue = keyspace("queue", "strategy", "lwc").typed(Codec.longs(), Codec.longs());
  }

  private Keyspace keyspace(String name, String option, String value) {
    return store.keyspace(name, Options.from(Map.of(option, value)));
  }

  /** Takes the store's path and a seed. */
  public static void main(String[] arguments) {
    MixedWork work = new MixedWork(Store.open(Path.of(arguments[0]), OPTIONS));
    ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
    Threads.race(
        4,
        thread -> {
          Random random = new Random(Long.parseLong(arguments[1]) + thread);
          try {
            while (parent.isAlive()) {
              if (thread > 0) {
                work.step(random);
              } else {
                System.out.println(work.transfers());
                Thread.sleep(100);
              }
            }
          } catch (RuntimeException | Error e) {
            System.err.println(Throwables.getStackTraceAsString(e));
            Runtime.getRuntime().halt(1);
          }
        });
  }

  long transfers() {
    return requireNonNullElse(counters.get("transfers"), 0L);
  }

  private void step(Random random) {
    long document = random.nextInt(DOCUMENTS);
    switch (random.nextInt(10)) {
      case 0, 1, 2 -> transfer(random.nextInt(ACCOUNTS), random.nextInt(ACCOUNTS));
      case 3 -> {
        byte[] text = new byte[random.nextInt(8000)];
        random.nextBytes(text);
        store.write(
            new WriteBatch()
                .put(documents, document, text)
                .put(checksums, document, Arrays.hashCode(text)));
      }
      case 4, 5 -> sessions.put(random.nextLong(), new byte[200], Duration.ofSeconds(20));
      case 6 -> {
        try (Stream<Map.Entry<Long, Long>> head = queue.stream()) {
          assertThat(head.limit(20)).allMatch(entry -> entry.getKey().equals(entry.getValue()));
        }
      }
      default -> checkDocument(document);
    }
  }

  /** Each transfer also joins the queue, and takes the oldest off it. */
  private void transfer(long from, long to) {
    store.transact(
        tx -> {
          tx.in(balances).update(from, old -> requireNonNullElse(old, 0L) - 1);
          tx.in(balances).update(to, old -> requireNonNullElse(old, 0L) + 1);
          tx.in(counters).merge("transfers", 1L);
          long number = tx.in(counters).update("queued", old -> requireNonNullElse(old, 0L) + 1);
          tx.in(queue).put(number, number);
          tx.in(queue).delete(number - QUEUE);
          return number;
        });
  }

  private void checkDocument(long id) {
    try (Snapshot moment = store.snapshot()) {
      byte[] text = moment.in(documents).get(id);
      assertThat(moment.in(checksums).get(id))
          .isEqualTo(text == null ? null : Arrays.hashCode(text));
    }
  }

  /** Checks that no transaction or batch has been applied in part. */
  void check() {
    try (Stream<Map.Entry<Long, Long>> accounts = balances.stream();
        Stream<Map.Entry<Long, Long>> queued = queue.stream()) {
      assertThat(accounts.mapToLong(Map.Entry::getValue).sum())
          .as("the sum of all balances")
          .isZero();
      assertThat(queued.count())
          .as("the length of the queue")
          .isEqualTo(Math.min(QUEUE, transfers()));
    }
    assertThat(requireNonNullElse(counters.get("queued"), 0L)).isEqualTo(transfers());
    LongStream.range(0, DOCUMENTS).forEach(this::checkDocument);
    store.verify();
  }
}
