package dev.tegula.zoned.drive;

import dev.tegula.zoned.device.DeviceContract;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.drive.Machine.Route;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The contract, on a fake SMR disk, by every route. */
@ParameterizedClass
@EnumSource(Route.class)
class FakeSmrTest extends DeviceContract {
  @Parameter Route route;
  @TempDir Path root;
  private Machine machine;

  @Override
  protected ZoneDevice open() {
    if (machine == null) {
      machine = new Machine(root, FakeDrive.smr());
    }
    return machine.open(route);
  }
}
