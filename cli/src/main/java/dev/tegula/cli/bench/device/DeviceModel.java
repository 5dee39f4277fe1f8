package dev.tegula.cli.bench.device;

/**
 * The costs of a drive.
 *
 * @param readRate the bytes that it reads in a second
 * @param seekNanos the wait before a transfer that does not continue the previous one
 * @param parallelSeeks how many such waits may overlap
 * @param burstBytes the largest read-ahead, and how much of a file is gathered before it is written
 *     back
 */
record DeviceModel(
    double readRate,
    double writeRate,
    long seekNanos,
    int parallelSeeks,
    long syncNanos,
    int burstBytes) {
  /**
   * The Samsung 840 EVO: WiscKey's rates, and about the 52,400 random reads a second of LSM-trie's.
   */
  static final DeviceModel SSD = new DeviceModel(500e6, 400e6, 100_000, 5, 1_000_000, 2 << 20);

  /**
   * A disk with the LWC-tree's rate and the 70 random reads a second of LSM-trie's. A sync takes
   * one turn at 7,200 rpm.
   */
  static final DeviceModel DISK = new DeviceModel(169e6, 169e6, 14_300_000, 1, 8_300_000, 4 << 20);

  /** GearDB's host-managed drive, which does 163 random reads a second. */
  static final DeviceModel SMR = new DeviceModel(180e6, 178e6, 6_100_000, 1, 8_300_000, 4 << 20);

  /**
   * Returns the model for a tree whose files are {@code scale} times smaller. Seeks and syncs
   * shrink too, so that they keep their share of the total time.
   */
  DeviceModel scaledDown(int scale) {
    return new DeviceModel(
        readRate,
        writeRate,
        seekNanos / scale,
        parallelSeeks,
        syncNanos / scale,
        burstBytes / scale);
  }
}
