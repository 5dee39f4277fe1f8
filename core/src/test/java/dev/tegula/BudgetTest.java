package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.testing.SimulatedDisk;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest {
  private static final int NEIGHBOURS = 100;

  /** Returns the flushes that 32 MB of writes take beside stores that wrote a little, once. */
  private static long flushesBeside(int neighbours, int keysInEach) {
    Options options = Options.builder().budget(Budget.of(16 << 20, 4)).build();
    Supplier<Store> open =
        () -> Stores.open(new SimulatedDisk().storage(), options.newEnv().scheduler(), options);
    List<Store> idle = Stream.generate(open).limit(neighbours).toList();
    idle.forEach(
        store -> IntStream.range(0, keysInEach).forEach(i -> store.put(key(i), value(i, 100))));
    try (Store busy = open.get()) {
      IntStream.range(0, 200_000).forEach(i -> busy.put(key(i), value(i, 100)));
      busy.flush();
      return busy.stats().flushes();
    } finally {
      idle.forEach(Store::close);
    }
  }

  @Test
  void emptyNeighboursDoNotShrinkABusyStoresMemtables() {
    assertThat(flushesBeside(NEIGHBOURS, 0)).isEqualTo(flushesBeside(0, 0));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 500})
  void idleNeighboursGiveUpTheirMemory(int keysInEach) {
    assertThat(flushesBeside(NEIGHBOURS, keysInEach)).isLessThanOrEqualTo(3 * flushesBeside(0, 0));
  }
}
