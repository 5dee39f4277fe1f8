package dev.tegula.zoned.store;

import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.volume.DeviceSource;
import java.util.function.UnaryOperator;

/** A source whose device is wrapped. */
record AlteredSource(DeviceSource source, UnaryOperator<ZoneDevice> wrapper)
    implements DeviceSource {
  @Override
  public String location() {
    return source.location();
  }

  @Override
  public boolean isVacant() {
    return source.isVacant();
  }

  @Override
  public boolean isPrivate() {
    return source.isPrivate();
  }

  @Override
  public ZoneDevice open() {
    return wrapper.apply(source.open());
  }
}
