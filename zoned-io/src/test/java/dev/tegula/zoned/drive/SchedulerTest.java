package dev.tegula.zoned.drive;

import static dev.tegula.zoned.drive.Machine.DISK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.drive.Machine.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kernels that may reorder a zone's writes. */
class SchedulerTest {
  private final Logger logger = Logger.getLogger("dev.tegula");
  private final List<String> warnings = new ArrayList<>();
  private Machine machine;

  @BeforeEach
  void listen(@TempDir Path root) {
    machine = new Machine(root, FakeDrive.smr());
    logger.setFilter(
        entry -> entry.getLevel().equals(Level.WARNING) && warnings.add(entry.getMessage()));
  }

  @AfterEach
  void stopListening() {
    logger.setFilter(null);
  }

  @ParameterizedTest
  @CsvSource({
    "ZONED_BLOCK, 6.9.12, [none] mq-deadline, none",
    "ZONED_BLOCK, 5.15.0-91-generic, mq-deadline [bfq] none, bfq",
    "ZONED_BLOCK, unknown, none, none",
    "LIBZBC_5_BLOCK, 6.1.0, [kyber] none, kyber"
  })
  void warnsAndWritesOneRequestAtATime(Route route, String release, String choices, String name) {
    machine.release = release;
    machine.set(DISK + "queue/scheduler", choices);
    assertThat(largestWrite(route)).isEqualTo(64 << 10);
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("scheduler " + name, release, "echo mq-deadline > /sys/block/");
  }

  @ParameterizedTest
  @CsvSource({
    "ZONED_BLOCK, 6.1.0, [mq-deadline] none",
    "ZONED_BLOCK, 6.10.0, [none] mq-deadline",
    "ZONED_BLOCK, 7.0, [none] mq-deadline",
    "LIBZBC_6_BLOCK, 6.1.0, [none] mq-deadline",
    "LIBZBC_5_GENERIC, 6.1.0, [none] mq-deadline"
  })
  void isQuietWhenOrderIsKept(Route route, String release, String choices) {
    machine.release = release;
    machine.set(DISK + "queue/scheduler", choices);
    assertThat(largestWrite(route)).isGreaterThan(64 << 10);
    assertThat(warnings).isEmpty();
  }

  @Test
  void countsSegmentsTowardsARequest() {
    machine.set(DISK + "queue/scheduler", "[none]");
    machine.set(DISK + "queue/max_segments", 3);
    assertThat(largestWrite(Route.ZONED_BLOCK)).isEqualTo(3 * 4096);
  }

  @Test
  void namesTheDiskBeneathAStackedDevice() {
    machine.set(DISK + "queue/scheduler", "none");
    machine.set(DISK + "slaves/sdb/queue/zoned", "host-managed");
    machine.set(DISK + "slaves/sdb/queue/scheduler", "[mq-deadline] none");
    machine.set(DISK + "slaves/sdc/queue/zoned", "host-managed");
    machine.set(DISK + "slaves/sdc/queue/scheduler", "mq-deadline [none]");
    assertThat(largestWrite(Route.ZONED_BLOCK)).isEqualTo(64 << 10);
    assertThat(warnings).singleElement().asString().contains("/sys/block/sdc/queue/scheduler");
  }

  private int largestWrite(Route route) {
    try (ZoneDevice device = machine.open(route)) {
      device.write(1, 0, new byte[1 << 20], 0, 1 << 20);
    }
    return machine.drive.largestWrite;
  }
}
