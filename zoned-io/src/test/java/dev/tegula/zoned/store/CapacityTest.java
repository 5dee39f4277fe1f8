package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.StoreFullException;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.Seeds;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every strategy can use the size that a zoned store advertises, even if one of its merges takes
 * several of few zones.
 */
@ExtendWith(NoLeaks.class)
class CapacityTest {
  private static final int VALUE = 1000;
  private static final long DEVICE = 24 << 20;

  @TempDir Path folder;

  private Store open(String strategy, int zones) {
    return Store.open(
        folder,
        Options.builder()
            .strategy(strategy)
            .storage("emulated-zones")
            .zoneSize(DEVICE / zones)
            .zoneCount(zones)
            .durability(Durability.BUFFERED)
            .build());
  }

  private static byte[] scattered(long n) {
    return encode(n * 0x9E3779B97F4A7C15L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"adaptive", "leveled", "wokv", "wisckey", "lwc", "lsm-trie", "gear", "smrdb"})
  void putsAreRefusedOnlyNearTheUsableSize(String strategy) {
    try (Store store = open(strategy, 24)) {
      AtomicLong next = new AtomicLong();
      assertThatThrownBy(
              () -> {
                for (; ; next.incrementAndGet()) {
                  store.put(scattered(next.get()), value(next.get(), VALUE));
                }
              })
          .isInstanceOf(StoreFullException.class);

      Stats stats = store.stats();
      long files =
          InstrumentedZones.treeBytes(stats) + stats.liveValueBytes() + stats.deadValueBytes();

      assertThat(files).isGreaterThan(stats.usableZoneBytes() * 95 / 100);
      assertThat(stats.failures()).isZero();
    }
  }

  @Test
  void separatedValuesThatFill70PercentCanBeOverwritten() {
    int size = 5000;
    int keys = (int) (0.7 * DEVICE / size);
    long[] versions = new long[keys];
    Seeds.once(
        seed -> {
          try (Store store = open("wisckey", 96)) {
            Random random = new Random(seed);
            for (long n = 0; n < 2L * keys; n++) {
              int key = n < keys ? (int) n : random.nextInt(keys);
              versions[key] = n;
              store.put(scattered(key), value(n, size));
            }
            assertThat(store.stats().writeAmplification()).isLessThan(6);
            assertThat(store.stats().failures()).isZero();
            IntStream.range(0, keys)
                .forEach(
                    key ->
                        assertThat(store.get(scattered(key)))
                            .isEqualTo(value(versions[key], size)));
          }
        });
  }
}
