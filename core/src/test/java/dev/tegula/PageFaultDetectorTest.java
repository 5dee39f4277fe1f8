package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.tegula.internal.util.Scheduler;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(NoLeaks.class)
class PageFaultDetectorTest {
  private final SimulatedDisk disk = new SimulatedDisk();
  private final SeededScheduler scheduler = new SeededScheduler(0, () -> {});
  private boolean slow;
  private int reads;

  private int readsByPosition(Store store) {
    reads = 0;
    IntStream.range(0, 2000).forEach(n -> assertThat(store.get(key(n))).isEqualTo(value(n, 100)));
    return reads;
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "0"})
  void getsLeaveTheMappingWhileTheyAreSlow(String threshold) {
    Scheduler timed =
        Reflection.newProxy(
            Scheduler.class,
            (proxy, method, arguments) -> {
              scheduler.advance(Duration.ofMillis(slow ? 1 : 0));
              return method.invoke(scheduler, arguments);
            });
    try (Store store = Stores.open(disk.storage(), timed, tiny("values.threshold", threshold))) {
      IntStream.range(0, 2000).forEach(n -> store.put(key(n), value(n, 100)));
      store.compact();
      disk.observe((operation, name) -> reads += operation == SimulatedDisk.Operation.READ ? 1 : 0);
      assertThat(readsByPosition(store)).isZero();

      slow = true;
      assertThat(readsByPosition(store)).isGreaterThan(1000);
      slow = false;
      readsByPosition(store);
      assertThat(readsByPosition(store)).isZero();
    }
  }
}
