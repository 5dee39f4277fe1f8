package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.testing.Data;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.Simulation;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** On zones, since only there can every strategy run. */
@ExtendWith(NoLeaks.class)
class StrategyChangeTest {
  private static final List<String> ORDERED =
      List.of("leveled", "wokv", "wisckey", "lwc", "gear", "smrdb");

  @TempDir Path folder;

  static Stream<Arguments> pairs() {
    return ORDERED.stream()
        .flatMap(
            from ->
                ORDERED.stream().filter(to -> !to.equals(from)).map(to -> Arguments.of(from, to)));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void anOrderedStrategyAdoptsAnothersTreeThroughPowerCuts(String from, String to) {
    Seeds.spend(
        1, "power cuts", seed -> Simulation.changeStrategy(seed, from, to, new SimulatedZones()));
  }

  @Test
  void everyStrategyConvertsToHashOrderAndBack() {
    Path path = folder.resolve("start");
    List<String> expected;
    try (Store store = Store.open(path, Data.tiny("strategy", "lsm-trie"))) {
      IntStream.range(0, 2000).forEach(n -> store.put(key(n), bytes("v".repeat(n % 700))));
      store.deleteRange(KeyRange.between(key(100), key(200)));
      expected = Data.entries(store.scanUnordered()).stream().sorted().toList();
    }
    for (String ordered : ORDERED) {
      for (String strategy : List.of(ordered, "lsm-trie")) {
        Path next = folder.resolve(ordered + "-" + strategy);
        try (Store store = Store.open(path, Options.builder().readOnly(true).build())) {
          store.convert(next, Options.builder().strategy(strategy).build());
        }
        try (Store store = Store.open(next)) {
          assertThat(store.options().asMap()).containsEntry("strategy", strategy);
          assertThat(Data.entries(store.scanUnordered()).stream().sorted().toList())
              .hasSize(1900)
              .isEqualTo(expected);
        }
        path = next;
      }
    }
  }
}
