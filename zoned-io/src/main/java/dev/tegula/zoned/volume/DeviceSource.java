package dev.tegula.zoned.volume;

import dev.tegula.zoned.device.ZoneDevice;

/** Where a volume's device comes from. */
public interface DeviceSource {
  String location();

  /** Returns whether opening would make a new device. Changes nothing. */
  default boolean isVacant() {
    return false;
  }

  /** Returns whether the device was made for the store, and so needs no one's leave to format. */
  default boolean isPrivate() {
    return false;
  }

  ZoneDevice open();
}
