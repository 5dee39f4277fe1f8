package dev.tegula.zoned.device;

import static dev.tegula.zoned.device.ZoneReport.Condition.ACTIVE;
import static dev.tegula.zoned.device.ZoneReport.Condition.CONVENTIONAL;
import static dev.tegula.zoned.device.ZoneReport.Condition.EMPTY;
import static dev.tegula.zoned.device.ZoneReport.Condition.FULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.zoned.device.ZoneReport.Condition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What every device must do. The tests erase up to the first 16 sequential zones, and need at least
 * 4, each with a capacity of 1 MiB or more.
 *
 * <p>The device is opened before a subclass's {@code @BeforeEach} methods run.
 */
public abstract class DeviceContract {
  private static final int MIB = 1 << 20;

  private ZoneDevice device;
  private int[] zones;
  private int zone;
  private int block;
  private long capacity;

  /** Opens the same device each time. */
  protected abstract ZoneDevice open();

  @BeforeEach
  final void openAndErase() {
    device = open();
    List<ZoneReport> report = device.report();
    zones =
        IntStream.range(0, report.size())
            .filter(i -> Set.of(EMPTY, ACTIVE, FULL).contains(report.get(i).condition()))
            .limit(16)
            .toArray();
    zone = zones[0];
    block = device.blockSize();
    capacity = report.get(zone).capacity();
    Arrays.stream(zones).forEach(device::reset);
  }

  @AfterEach
  final void eraseAndClose() {
    if (device != null) {
      try (ZoneDevice last = device) {
        Arrays.stream(zones).forEach(last::reset);
      }
    }
  }

  @Test
  final void reportsItsZones() {
    assertThat(device.location()).isNotBlank();
    assertThat(block).isGreaterThanOrEqualTo(512);
    assertThat(Integer.bitCount(block)).isOne();
    assertThat(device.maxActive()).isPositive();
    List<ZoneReport> report = device.report();
    for (int each : zones) {
      assertThat(report.get(each).condition()).isEqualTo(EMPTY);
      assertThat(report.get(each).pointer()).isZero();
      assertThat(report.get(each).capacity()).isGreaterThanOrEqualTo(MIB);
      assertThat(report.get(each).capacity() % block).isZero();
    }
  }

  @Test
  final void leavesConventionalZonesAlone() {
    List<ZoneReport> report = device.report();
    int first = report.stream().map(ZoneReport::condition).toList().indexOf(CONVENTIONAL);
    assumeTrue(first >= 0, "The device has no conventional zone.");
    assertThat(report.get(first).pointer()).isZero();
    assertRefused(first, () -> write(first, 0, block));
    assertRefused(first, () -> device.finish(first));
    assertRefused(first, () -> device.reset(first));
  }

  @Test
  final void readsWhatWasAppended() {
    byte[] bytes = noise(1, 5 * block + 7);
    device.write(zone, 0, bytes, 7, 2 * block);
    device.write(zone, 2L * block, bytes, 7 + 2 * block, 3 * block);
    assertZone(zone, ACTIVE, 5L * block);

    byte[] into = new byte[2 * block + 6];
    device.read(zone, block, into, 3, 2 * block);
    byte[] expected = new byte[into.length];
    System.arraycopy(bytes, 7 + block, expected, 3, 2 * block);
    assertArrayEquals(expected, into);
  }

  @Test
  final void keepsEverythingAcrossReopening() {
    byte[] synced = write(zone, 0, 3 * block);
    device.sync(zone);
    byte[] unsynced = write(zones[1], 0, block);
    byte[] finished = write(zones[2], 0, block);
    device.finish(zones[2]);
    write(zones[3], 0, block);
    device.reset(zones[3]);
    List<ZoneReport> before = device.report();

    reopen();

    assertThat(device.report()).isEqualTo(before);
    assertHolds(zone, 0, synced);
    assertHolds(zones[1], 0, unsynced);
    assertHolds(zones[2], 0, finished);
    assertHolds(zone, 3L * block, write(zone, 3L * block, block));
  }

  @Test
  final void refusesWritesOffThePointer() {
    assertRefused(zone, () -> write(zone, block, block));
    byte[] bytes = write(zone, 0, 2 * block);
    for (long offset : new long[] {-block, 0, block, 3L * block}) {
      assertRefused(zone, () -> write(zone, offset, block));
    }
    assertZone(zone, ACTIVE, 2L * block);
    assertHolds(zone, 0, bytes);
    assertHolds(zone, 2L * block, write(zone, 2L * block, block));
  }

  @Test
  final void refusesReadsPastThePointer() {
    assertRefused(zone, () -> read(zone, 0, block));
    write(zone, 0, block);
    assertRefused(zone, () -> read(zone, 0, 2 * block));
    assertRefused(zone, () -> read(zone, -block, block));
    assertRefused(zone, () -> read(zone, Long.MAX_VALUE - block + 1, block));
  }

  @Test
  final void refusesPartsOfBlocks() {
    write(zone, 0, 2 * block);
    assertRefused(zone, () -> write(zone, 2L * block, block / 2));
    assertRefused(zone, () -> write(zone, 2L * block, block + 1));
    assertRefused(zone, () -> read(zone, block / 2, block));
    assertRefused(zone, () -> read(zone, 0, block - 1));
    assertZone(zone, ACTIVE, 2L * block);
  }

  @Test
  final void refusesRangesOutsideTheArray() {
    write(zone, 0, block);
    byte[] bytes = new byte[block];
    assertRefused(zone, () -> device.write(zone, block, bytes, 1, block));
    assertRefused(zone, () -> device.write(zone, block, bytes, 0, -block));
    assertRefused(zone, () -> device.read(zone, 0, bytes, -1, block));
    assertZone(zone, ACTIVE, block);
  }

  @Test
  final void refusesZonesThatDoNotExist() {
    for (int missing : new int[] {-1, device.report().size()}) {
      assertRefused(missing, () -> write(missing, 0, block));
      assertRefused(missing, () -> read(missing, 0, block));
      assertRefused(missing, () -> device.sync(missing));
      assertRefused(missing, () -> device.finish(missing));
      assertRefused(missing, () -> device.reset(missing));
    }
  }

  @Test
  final void neverSpillsIntoTheNextZone() {
    long last = capacity - block;
    fill(last);
    assertRefused(zone, () -> write(zone, last, 2 * block));
    assertZone(zone, ACTIVE, last);

    byte[] end = write(zone, last, block);
    assertZone(zone, FULL, capacity);
    assertHolds(zone, last, end);
    assertRefused(zone, () -> write(zone, capacity, block));
    assertRefused(zone, () -> write(zone, 0, block));
    assertRefused(zone, () -> read(zone, last, 2 * block));
    assertZone(zones[1], EMPTY, 0);
  }

  @Test
  final void finishesZonesInAnyState() {
    byte[] bytes = write(zone, 0, block);
    device.finish(zone);
    device.finish(zone);
    assertZone(zone, FULL, capacity);
    assertHolds(zone, 0, bytes);
    assertThat(read(zone, capacity - block, block)).hasSize(block);
    assertRefused(zone, () -> write(zone, block, block));
    assertZone(zones[1], EMPTY, 0);

    device.finish(zones[1]);
    assertThat(device.report().get(zones[1]).condition()).isEqualTo(FULL);
  }

  @Test
  final void resetsOneZoneForReuse() {
    byte[] neighbour = write(zones[1], 0, block);
    write(zone, 0, 2 * block);
    device.reset(zone);
    assertZone(zone, EMPTY, 0);
    assertRefused(zone, () -> read(zone, 0, block));

    device.finish(zone);
    device.reset(zone);
    device.sync(zone);
    assertHolds(zone, 0, write(zone, 0, block));
    assertHolds(zones[1], 0, neighbour);
  }

  @Test
  final void keepsToItsLimitOfActiveZones() {
    int spare = spareActive();
    assumeTrue(spare < zones.length, "The device has no limit that these zones can reach.");
    for (int i = 0; i < spare; i++) {
      write(zones[i], 0, block);
    }
    int extra = zones[spare];
    assertRefused(extra, () -> write(extra, 0, block));
    assertZone(extra, EMPTY, 0);

    device.finish(zone);
    assertHolds(extra, 0, write(extra, 0, block));
    device.reset(zone);
    assertRefused(zone, () -> write(zone, 0, block));
    device.reset(extra);
    assertHolds(zone, 0, write(zone, 0, block));
  }

  /** This goes beyond a drive's limit on open zones, which must not show. */
  @Test
  final void appendsToEveryActiveZoneInTurn() {
    int count = Math.min(spareActive(), zones.length);
    for (long offset = 0; offset < 3L * block; offset += block) {
      for (int i = 0; i < count; i++) {
        assertHolds(zones[i], offset, write(zones[i], offset, block));
      }
    }
    assertZone(zone, ACTIVE, 3L * block);
  }

  @Test
  final void refusesASecondOpening() {
    byte[] bytes = write(zone, 0, block);
    // Twice, in case a refusal lets go of the holder's lock.
    assertThatThrownBy(this::open).isInstanceOf(StoreLockedException.class);
    assertThatThrownBy(this::open).isInstanceOf(StoreLockedException.class);
    assertHolds(zone, 0, bytes);
    reopen();
    assertHolds(zone, 0, bytes);
  }

  @Test
  final void refusesUseAfterClosing() {
    byte[] bytes = write(zone, 0, block);
    ZoneDevice closed = device;
    reopen();
    assertThatThrownBy(closed::report).isInstanceOf(StoreException.class);
    assertRefused(zone, () -> closed.write(zone, block, bytes, 0, block));
    assertRefused(zone, () -> closed.read(zone, 0, new byte[block], 0, block));
    assertRefused(zone, () -> closed.sync(zone));
    assertRefused(zone, () -> closed.finish(zone));
    assertRefused(zone, () -> closed.reset(zone));
    closed.close();
    assertZone(zone, ACTIVE, block);
    assertHolds(zone, 0, bytes);
  }

  @Test
  final void closesUnderReaders() throws Exception {
    byte[] bytes = write(zone, 0, 4 * block);
    CountDownLatch reading = new CountDownLatch(3);
    Callable<?> reader =
        () -> {
          try {
            assertHolds(zone, 0, bytes);
          } finally {
            reading.countDown();
          }
          assertRefused(
              zone,
              () -> {
                while (true) {
                  assertHolds(zone, 0, bytes);
                }
              });
          return null;
        };
    Callable<?> closer =
        () -> {
          reading.await();
          device.close();
          return null;
        };
    together(List.of(reader, reader, reader, closer));
    reopen();
    assertHolds(zone, 0, bytes);
  }

  @Test
  final void servesZonesConcurrently() throws Exception {
    List<Callable<?>> writers = new ArrayList<>();
    for (int each : Arrays.copyOf(zones, Math.min(4, spareActive()))) {
      writers.add(
          () -> {
            long offset = 0;
            for (int i = 0; i < 24; i++) {
              int length = Math.min((1 + i % 4) * block, Math.max(block, MIB / 32));
              assertHolds(each, offset, write(each, offset, length));
              offset += length;
              if (i % 6 == 5) {
                device.sync(each);
                assertThat(device.report().get(each).pointer()).isEqualTo(offset);
              }
              if (i == 11) {
                device.reset(each);
                offset = 0;
              }
            }
            return null;
          });
    }
    together(writers);
  }

  @Test
  final void ignoresAndKeepsInterrupts() {
    Thread.currentThread().interrupt();
    try {
      reopen();
      byte[] bytes = write(zone, 0, block);
      device.sync(zone);
      device.finish(zone);
      assertHolds(zone, 0, bytes);
      device.reset(zone);
      assertZone(zone, EMPTY, 0);
      assertThat(Thread.currentThread().isInterrupted()).isTrue();
    } finally {
      Thread.interrupted();
    }
  }

  @Test
  final void movesMegabytesInOneCall() {
    write(zone, 0, block);
    int length = (int) Math.min(capacity, 4 * MIB) - block;
    assertHolds(zone, block, write(zone, block, length));
    assertThat(device.report().get(zone).pointer()).isEqualTo((long) block + length);
  }

  private void reopen() {
    device.close();
    device = null;
    device = open();
  }

  private int spareActive() {
    long active = device.report().stream().filter(each -> each.condition() == ACTIVE).count();
    return device.maxActive() - (int) active;
  }

  private void fill(long end) {
    byte[] bytes = new byte[MIB];
    for (long offset = 0; offset < end; offset += MIB) {
      device.write(zone, offset, bytes, 0, (int) Math.min(MIB, end - offset));
    }
  }

  private byte[] write(int target, long offset, int length) {
    byte[] bytes = noise(((long) target << 48) ^ (offset << 8) ^ length, length);
    device.write(target, offset, bytes, 0, length);
    return bytes;
  }

  private byte[] read(int target, long offset, int length) {
    byte[] bytes = new byte[length];
    device.read(target, offset, bytes, 0, length);
    return bytes;
  }

  private static byte[] noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  private void assertHolds(int target, long offset, byte[] bytes) {
    assertArrayEquals(bytes, read(target, offset, bytes.length));
  }

  private void assertZone(int target, Condition condition, long pointer) {
    ZoneReport report = device.report().get(target);
    assertThat(report).isEqualTo(new ZoneReport(condition, report.capacity(), pointer));
  }

  private void assertRefused(int target, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(StoreException.class)
        .hasMessageContaining(device.location())
        .message()
        .containsIgnoringCase("zone " + target);
  }

  private static void together(List<Callable<?>> tasks) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(tasks.size());
    try {
      for (Future<?> result : tasks.stream().map(threads::submit).toList()) {
        result.get();
      }
    } finally {
      threads.shutdown();
    }
  }
}
