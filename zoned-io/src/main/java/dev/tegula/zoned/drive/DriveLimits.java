package dev.tegula.zoned.drive;

/**
 * A drive's size and I/O limits.
 *
 * @param size the total size of its zones, in bytes
 * @param maxWrite the most bytes that one command may write
 */
record DriveLimits(long size, int blockSize, int maxActive, long maxWrite) {}
