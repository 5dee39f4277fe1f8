package dev.tegula.zoned.drive;

/**
 * What a drive allows.
 *
 * @param size the bytes that its zones span together
 * @param maxWrite the bytes that one command may write
 */
record DriveLimits(long size, int blockSize, int maxActive, long maxWrite) {}
