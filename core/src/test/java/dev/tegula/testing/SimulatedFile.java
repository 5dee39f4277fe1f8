package dev.tegula.testing;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;

/** The bytes of a simulated file, and how far they have got towards being durable. */
final class SimulatedFile {
  /** Small, so that even tiny files are torn and reordered. */
  private static final int SECTOR = 64;

  private byte[] bytes;
  private int size;
  private int flushed;

  /** What a log's reader may ask for, which closing the writer does not take back. */
  private int appended;

  private int synced;

  /** Bytes that a failed sync dropped: still readable, but no later sync will save them. */
  private final BitSet doomed = new BitSet();

  /** Creates a file that durably holds the bytes. */
  SimulatedFile(byte[] durable) {
    bytes = durable;
    size = durable.length;
    flushed = size;
    synced = size;
    appended = size;
  }

  int size() {
    return size;
  }

  /** Returns what a reader sees. */
  ByteBuffer readable() {
    return ByteBuffer.wrap(bytes, 0, flushed).slice();
  }

  ByteBuffer appended() {
    return ByteBuffer.wrap(bytes, 0, appended).slice();
  }

  void append(byte[] source, int offset, int length) {
    if (size + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (size + length));
    }
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    appended = size;
  }

  void truncate(int length) {
    size = Math.min(size, length);
    flushed = Math.min(flushed, length);
    synced = Math.min(synced, length);
    appended = Math.min(appended, length);
    doomed.clear(size, Math.max(size, doomed.length()));
  }

  void flush() {
    flushed = size;
  }

  void dropUnflushed() {
    size = flushed;
  }

  void sync() {
    synced = flushed;
  }

  void failSync() {
    doomed.set(synced, flushed);
  }

  SimulatedFile afterKill(Random random) {
    SimulatedFile left =
        new SimulatedFile(Arrays.copyOf(bytes, flushed + random.nextInt(size - flushed + 1)));
    left.synced = synced;
    left.doomed.or(doomed);
    return left;
  }

  /** Drops, tears, zeroes, garbles or spares what was not synced, sector by sector in any order. */
  SimulatedFile afterPowerCut(Random random) {
    int length =
        switch (random.nextInt(4)) {
          case 0 -> synced;
          case 1 -> synced + random.nextInt(size - synced + 1);
          default -> size;
        };
    byte[] left = Arrays.copyOf(bytes, length);
    double harm = random.nextBoolean() ? 0 : random.nextDouble() * random.nextDouble();
    for (int sector = synced - synced % SECTOR; sector < length; sector += SECTOR) {
      if (random.nextDouble() < harm) {
        boolean zeroed = random.nextBoolean();
        for (int i = Math.max(sector, synced); i < Math.min(sector + SECTOR, length); i++) {
          left[i] = zeroed ? 0 : (byte) random.nextInt();
        }
      }
    }
    doomed.stream().filter(i -> i < length).forEach(i -> left[i] = 0);
    return new SimulatedFile(left);
  }
}
