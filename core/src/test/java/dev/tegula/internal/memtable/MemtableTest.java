package dev.tegula.internal.memtable;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.spi.Key;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.Threads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemtableTest {
  private static final KeyOrder ORDER = new KeyOrder(1, false, -1);

  private static void put(Memtable memtable, byte[] key, long sequence) {
    Batch batch = new Batch();
    batch.add(key, encode(sequence));
    memtable.link(memtable.stage(batch, sequence, Memtable.NO_THRESHOLD), 0);
  }

  private static List<Key> keys(EntryCursor cursor) {
    List<Key> keys = new ArrayList<>();
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      keys.add(Key.of(entry.copyKey()));
    }
    return keys;
  }

  /** Keys of zeroes and few other bytes differ late, or only in length. */
  @Test
  void keysComeInOrderHoweverOftenTheyAreSorted() {
    Seeds.spend(
        50,
        "memtables",
        seed -> {
          Random random = new Random(seed);
          NavigableSet<Key> model = new TreeSet<>();
          int period = 1 + random.nextInt(1 << random.nextInt(10));
          try (Memtable memtable = new Memtable(1 << 16, ORDER)) {
            for (int n = 1; n <= 400; n++) {
              byte[] key = new byte[random.nextInt(20)];
              for (int i = 0; i < key.length; i++) {
                key[i] = (byte) (random.nextInt(8) > 0 ? 0 : random.nextBoolean() ? 1 : 0x80);
              }
              if (n % period == 0) {
                memtable.sort();
              }
              put(memtable, key, n);
              model.add(Key.of(key));
              if (n % 50 == 0) {
                assertThat(keys(memtable.versionsAt(n, Direction.FORWARD)))
                    .isEqualTo(List.copyOf(model));
                assertThat(keys(memtable.versionsAt(n, Direction.REVERSE)))
                    .isEqualTo(List.copyOf(model.descendingSet()));
              }
            }
          }
          return 1;
        });
  }

  /** Enough keys for several trees, in groups that share prefixes of many lengths. */
  @Test
  void seeksFindTheirNeighboursInALargeTree() {
    Seeds.spend(
        2,
        "large memtables",
        seed -> {
          Random random = new Random(seed);
          NavigableSet<Key> model = new TreeSet<>();
          try (Memtable memtable = new Memtable(1 << 24, ORDER)) {
            int n = 0;
            while (model.size() < 150_000) {
              int order = random.nextInt(3);
              for (int left = 1 + random.nextInt(1 << random.nextInt(13)); left > 0; left--) {
                byte[] key = groupedKey(random, order == 0 ? 1_000_000 - n : order == 1 ? n : -1);
                put(memtable, key, ++n);
                model.add(Key.of(key));
              }
              EntryCursor forward = memtable.versionsAt(n, Direction.FORWARD);
              EntryCursor reverse = memtable.versionsAt(n, Direction.REVERSE);
              for (int i = 0; i < 100; i++) {
                byte[] whole = groupedKey(random, -1);
                byte[] key = Arrays.copyOf(whole, random.nextInt(whole.length + 2));
                assertThat(keyOf(forward.seek(key))).isEqualTo(model.ceiling(Key.of(key)));
                assertThat(keyOf(reverse.seek(key))).isEqualTo(model.lower(Key.of(key)));
              }
            }
            assertThat(keys(memtable.versionsAt(n, Direction.FORWARD)))
                .isEqualTo(List.copyOf(model));
            assertThat(keys(memtable.versionsAt(n, Direction.REVERSE)))
                .isEqualTo(List.copyOf(model.descendingSet()));
          }
          return 1;
        });
  }

  private static byte[] groupedKey(Random random, int number) {
    int group = random.nextInt(12);
    int id = number < 0 ? random.nextInt(1 << random.nextInt(20)) : number;
    return ("é".repeat(group) + "/" + id).getBytes(UTF_8);
  }

  private static Key keyOf(Entry entry) {
    return entry == null ? null : Key.of(entry.copyKey());
  }

  @Test
  void everyVersionOfAMuchOverwrittenKeyIsFound() {
    int count = 200_000;
    try (Memtable memtable = new Memtable(1 << 26, ORDER)) {
      IntStream.rangeClosed(1, count).forEach(n -> put(memtable, key(n % 2), n));
      for (int visible = 0; visible <= count; visible++) {
        GetContext lookup = ORDER.lookup(key(0), visible);
        memtable.get(lookup);
        assertThat(lookup.found.sequence).isEqualTo(visible - visible % 2);
      }
    }
  }

  @Test
  void readersSeeEveryPublishedKeyWhileTheWriterAddsMore() {
    int count = 40_000;
    AtomicInteger published = new AtomicInteger();
    try (Memtable memtable = new Memtable(1 << 22, ORDER)) {
      Threads.race(
          3,
          thread -> {
            for (int n = 1; thread == 0 && n <= count; n++) {

              put(memtable, key(n * 7919L % count), n);
              published.set(n);
            }
            for (int seen = 0; thread > 0 && seen < count; ) {
              seen = published.get();
              assertThat(keys(memtable.versionsAt(seen, Direction.FORWARD)))
                  .hasSize(seen)
                  .isSorted();
              GetContext lookup = ORDER.lookup(key(seen * 7919L % count), seen);
              memtable.get(lookup);
              assertThat(lookup.isFound() ? decode(lookup.found.copyValue()) : 0).isEqualTo(seen);
            }
          });
    }
  }
}
