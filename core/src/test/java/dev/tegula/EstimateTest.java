package dev.tegula;

import static dev.tegula.testing.Data.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tegula.testing.Data;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.util.Arrays;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EstimateTest {
  private static final int KEYS = 20_000;

  /** Overwrites and deletes are left in the tree, and values have very different sizes. */
  @ParameterizedTest
  @CsvSource({"off, none", "off, lz4", "500, none"})
  void aSettledStoreIsEstimatedWithinAQuarter(String threshold, String compression) {
    Seeds.once(
        seed -> {
          Random random = new Random(seed);
          NavigableMap<Integer, Integer> sizes = new TreeMap<>();
          Options options =
              Data.tiny(
                  "memtable.size",
                  "256K",
                  "table.size",
                  "128K",
                  "level.base",
                  "1M",
                  "values.threshold",
                  threshold,
                  "compression",
                  compression);
          try (Store store = Simulation.open(new SimulatedDisk().storage(), options)) {
            Keyspace keyspace = store.keyspace("estimated");
            for (int i = 0; i < 3 * KEYS; i++) {
              int n = random.nextInt(KEYS);
              if (random.nextInt(5) == 0) {
                keyspace.delete(key(n));
                sizes.remove(n);
              } else {
                int size = n < KEYS / 2 ? 20 : random.nextInt(1000);
                keyspace.put(key(n), new byte[size]);
                sizes.put(n, size + key(n).length);
              }
            }
            keyspace.deleteRange(KeyRange.between(key(3000), key(5000)));
            sizes.subMap(3000, 5000).clear();
            store.awaitIdle();

            for (int[] range :
                new int[][] {
                  {0, KEYS}, {2000, 6000}, {9000, 11_000}, {15_000, 15_050}, {3500, 4500}
                }) {
              Collection<Integer> actual = sizes.subMap(range[0], range[1]).values();
              Estimate estimate = keyspace.estimate(KeyRange.between(key(range[0]), key(range[1])));
              assertThat(estimate.keys())
                  .as("keys in %s", Arrays.toString(range))
                  .isCloseTo(actual.size(), withinPercentage(25));
              assertThat(estimate.bytes())
                  .as("bytes in %s", Arrays.toString(range))
                  .isCloseTo(actual.stream().mapToLong(size -> size).sum(), withinPercentage(25));
            }
            assertThat(store.estimate(KeyRange.all())).isEqualTo(new Estimate(0, 0));
          }
        });
  }
}
