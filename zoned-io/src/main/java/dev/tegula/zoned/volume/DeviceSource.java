package dev.tegula.zoned.volume;

import dev.tegula.zoned.device.ZoneDevice;

/** Opens the device that a volume is stored on. */
public interface DeviceSource {
  String location();

  /**
   * Returns whether no device exists yet, so that opening would create one. This call changes
   * nothing.
   */
  default boolean isVacant() {
    return false;
  }

  /**
   * Returns whether the device exists only for this store, and so may be formatted without asking
   * the user.
   */
  default boolean isPrivate() {
    return false;
  }

  ZoneDevice open();
}
