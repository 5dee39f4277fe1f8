package dev.tegula.testing;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Durability;
import dev.tegula.Keyspace;
import dev.tegula.Snapshot;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Histories of real threads, each with a rule that any correct interleaving obeys. */
final class Races {
  private static final int THREADS = 4;

  private Races() {}

  /** Counters add up exactly, though plain writes to other keys fill memtables meanwhile. */
  static void count(Store store, int rounds) {
    int counters = 100;
    Threads.race(
        THREADS,
        thread -> {
          for (int i = 0; i < rounds * counters; i++) {
            store.update(key(i % counters), old -> encode(decode(old) + 1));
            store.put(key(100 + thread * 1000L + i % 1000), encode(i));
          }
        });
    for (int counter = 0; counter < counters; counter++) {
      assertThat(decode(store.get(key(counter))))
          .as("counter %d after all its updates", counter)
          .isEqualTo((long) THREADS * rounds);
    }
  }

  /** No update lands on top of a put that it did not see. */
  static void overtake(Store store, int rounds) {
    long generation = 1L << 32;
    AtomicBoolean done = new AtomicBoolean();
    Threads.race(
        THREADS,
        thread -> {
          try {
            for (long i = 1; thread == 0 && i <= rounds; i++) {
              store.put(key(0), encode(i * generation));
              assertThat(decode(store.get(key(0))) / generation)
                  .as("the last put, read back while other threads update its key")
                  .isEqualTo(i);
            }
            while (thread != 0 && !done.get()) {
              store.update(key(0), old -> encode(decode(old) + 1));
            }
          } finally {
            done.set(true);
          }
        });
  }

  /** Each batch sets all of a group of keys alike, so any snapshot or cursor sees them alike. */
  static void snapshot(Store store, int rounds) {
    int group = 8;
    Threads.race(
        THREADS,
        thread -> {
          for (int i = 0; i < rounds; i++) {
            if (thread % 2 == 0) {
              WriteBatch batch = new WriteBatch();
              for (int k = 0; k < group; k++) {
                batch.put(key(k), encode((long) i * THREADS + thread));
              }
              store.write(batch, i % 200 == 0 ? Durability.SYNC : Durability.LOGGED);
            } else if (i % 2 == 0) {
              try (Snapshot snapshot = store.snapshot()) {
                assertThat(
                        IntStream.range(0, group)
                            .mapToLong(k -> decode(snapshot.get(key(k))))
                            .distinct()
                            .count())
                    .as("distinct values that a snapshot sees in keys written by one batch")
                    .isOne();
              }
            } else {
              Collection<String> values = State.Contents.of(store).entries().values();
              assertThat(values.size()).as("keys that a cursor sees of one batch").isIn(0, group);
              assertThat(Set.copyOf(values).size())
                  .as("distinct values that a cursor sees in keys written by one batch")
                  .isLessThan(2);
            }
          }
        });
  }

  /**
   * Batches span keyspaces, which come and go, so a snapshot must see each batch in all or in none.
   */
  static void spanKeyspaces(Store store, int rounds) {
    List<Keyspace> lasting = List.of(store, store.keyspace("a"), store.keyspace("b"));
    Threads.race(
        THREADS,
        thread -> {
          for (int i = 0; i < rounds; i++) {
            byte[] value = encode((long) i * THREADS + thread);
            if (thread == 0 && i % 100 == 0) {
              store.keyspace("passing").put(key(i), new byte[1000]);
              store.dropKeyspace("passing");
            } else if (thread < 3) {
              WriteBatch batch = new WriteBatch();
              lasting.forEach(keyspace -> batch.put(keyspace, key(0), value));
              try {
                store.write(
                    thread == 2 && i % 10 == 0
                        ? batch.put(store.keyspace("passing"), key(i), value)
                        : batch);
              } catch (IllegalStateException e) {
                assertThat(e).hasMessageContaining("dropped");
              }
            } else {
              try (Snapshot snapshot = store.snapshot()) {
                assertThat(
                        lasting.stream()
                            .map(keyspace -> decode(snapshot.in(keyspace).get(key(0))))
                            .distinct())
                    .as("distinct values that a snapshot sees of one batch")
                    .hasSize(1);
              }
            }
          }
        });
  }

  /** A read sees every write acknowledged, and every value read by anyone, before it began. */
  static void climb(Store store, int rounds) {
    int keys = 64;
    AtomicLongArray known = new AtomicLongArray(keys);
    Threads.race(
        THREADS,
        thread -> {
          for (int i = 1; i <= rounds; i++) {
            int k = (2 * i + thread % 2) % keys;
            long floor = known.get(k);
            long now = i;
            if (thread < 2) {
              store.put(key(k), encode(now));
            } else {
              now = decode(store.get(key(k)));
              assertThat(now)
                  .as("a read, against the newest value known before it began")
                  .isGreaterThanOrEqualTo(floor);
            }
            known.accumulateAndGet(k, now, Math::max);
            if (thread == 3 && i % (rounds / 4) == 0) {
              store.compact();
            }
          }
        });
  }
}
