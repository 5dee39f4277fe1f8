package dev.tegula.zoned.drive;

import dev.tegula.zoned.device.DeviceContract;
import dev.tegula.zoned.device.ZoneDevice;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** The contract, on a fake ZNS namespace. */
class FakeZnsTest extends DeviceContract {
  @TempDir Path root;
  private Machine machine;

  @Override
  protected ZoneDevice open() {
    if (machine == null) {
      machine = new Machine(root, FakeDrive.zns());
    }
    return machine.open(Machine.Route.ZONED_BLOCK);
  }
}
