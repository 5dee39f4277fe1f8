package dev.tegula.zoned.drive;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.zoned.device.DeviceContract;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.drive.KernelDevices.Target;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The contract, on the kernel's devices. */
@ParameterizedClass(name = "{0}")
@MethodSource("targets")
class KernelDevicesTest extends DeviceContract {
  private final Target target;

  KernelDevicesTest(Target target) {
    this.target = target;
  }

  /** Maven says nothing of a class skipped whole, so a null target skips each test instead. */
  static List<Target> targets() {
    List<Target> targets = KernelDevices.available();
    return targets.isEmpty() ? Collections.singletonList(null) : targets;
  }

  @Override
  protected ZoneDevice open() {
    assumeTrue(target != null, KernelDevices.NONE);
    return target.open();
  }
}
