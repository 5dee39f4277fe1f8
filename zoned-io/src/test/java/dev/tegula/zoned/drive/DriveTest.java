package dev.tegula.zoned.drive;

import static dev.tegula.zoned.device.ZoneReport.Condition.ACTIVE;
import static dev.tegula.zoned.device.ZoneReport.Condition.CONVENTIONAL;
import static dev.tegula.zoned.device.ZoneReport.Condition.EMPTY;
import static dev.tegula.zoned.device.ZoneReport.Condition.FULL;
import static dev.tegula.zoned.device.ZoneReport.Condition.OFFLINE;
import static dev.tegula.zoned.device.ZoneReport.Condition.READ_ONLY;
import static dev.tegula.zoned.drive.FakeDrive.Command.FINISH;
import static dev.tegula.zoned.drive.FakeDrive.Command.FLUSH;
import static dev.tegula.zoned.drive.FakeDrive.Command.READ;
import static dev.tegula.zoned.drive.FakeDrive.Command.REPORT;
import static dev.tegula.zoned.drive.FakeDrive.Command.RESET;
import static dev.tegula.zoned.drive.FakeDrive.Command.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.StoreException;
import dev.tegula.testing.Threads;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.drive.FakeDrive.Command;
import dev.tegula.zoned.drive.Machine.Route;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What the contract cannot arrange: faults, and unusual drives. */
@ParameterizedClass
@EnumSource(names = {"ZONED_BLOCK", "LIBZBC_5_BLOCK", "LIBZBC_6_GENERIC"})
class DriveTest {
  private static final int BLOCK = 4096;

  @Parameter Route route;
  @TempDir Path root;
  private final byte[] bytes = new byte[4 * BLOCK];
  private FakeDrive drive;
  private Machine machine;
  private ZoneDevice device;

  @BeforeEach
  void open() {
    new SplittableRandom(1).nextBytes(bytes);
    attach(FakeDrive.smr());
  }

  @AfterEach
  void close() {
    device.close();
    machine.assertNothingHeld();
  }

  @Test
  void changesNothingByOpeningAndClosing() {
    device.close();
    assertThat(List.of(WRITE, FINISH, RESET, FLUSH)).allMatch(each -> drive.count(each) == 0);
  }

  @Test
  void manyThreadsStayWithinTheScsiGenericDriversQueue() {
    int threads = 40;
    int limit = route == Route.LIBZBC_6_GENERIC ? 16 : threads;
    int errorOfDomain = 33;
    AtomicInteger inFlight = new AtomicInteger();
    CountDownLatch queueIsFull = new CountDownLatch(limit);
    write(2, 0);
    for (int i = 0; i < threads; i++) {
      drive.next(
          FakeDrive.Command.READ,
          () -> {
            int queued = inFlight.incrementAndGet();
            queueIsFull.countDown();
            Uninterruptibles.awaitUninterruptibly(queueIsFull);
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
            inFlight.decrementAndGet();
            return queued > limit ? errorOfDomain : 0;
          });
    }

    Threads.race(
        threads,
        thread -> {
          byte[] read = new byte[bytes.length];
          device.read(2, 0, read, 0, read.length);
          assertThat(read).isEqualTo(bytes);
        });
  }

  @Test
  void reportsInPages() {
    int count = 2 * ZoneReporter.PAGE + 5;
    FakeDrive large = new FakeDrive(BLOCK, count, 256 << 20, 256 << 20);
    attach(large);
    write(count - 1, 0);
    int before = drive.count(REPORT);
    List<ZoneReport> report = device.report();
    assertThat(drive.count(REPORT) - before).isEqualTo(3);
    assertThat(report).hasSize(count).endsWith(new ZoneReport(ACTIVE, 256 << 20, bytes.length));

    drive.maxReport = 1000;
    assertThat(device.report()).isEqualTo(report);
    drive.maxReport = 0;
    assertFails(device::report, "no valid zone");
  }

  @Test
  void completesShortTransfers() {
    drive.maxTransfer = BLOCK;
    write(1, 0);
    assertThat(read(1)).isEqualTo(bytes);
    assertThat(drive.count(WRITE)).isEqualTo(4);
    assertThat(drive.count(READ)).isEqualTo(4);
  }

  @Test
  void failsTransfersThatMoveNothing() {
    write(1, 0);
    drive.maxTransfer = 0;
    assertFails(() -> write(2, 0), "moved 0 of");
    assertFails(() -> read(1), "moved 0 of");
  }

  @Test
  void repeatsCallsThatSignalsInterrupt() {
    for (Command command : Command.values()) {
      drive.next(command, () -> ErrnoException.EINTR, () -> ErrnoException.EINTR);
    }
    write(1, 0);
    device.sync(1);
    device.finish(1);
    assertThat(read(1)).isEqualTo(bytes);
    device.reset(1);
    assertThat(device.report().get(1).condition()).isEqualTo(EMPTY);
    assertThat(List.of(READ, WRITE, FINISH, RESET, FLUSH)).allMatch(each -> drive.count(each) == 3);
  }

  @Test
  void doesNotRepeatWhatAnInterruptedWriteWrote() {
    drive.next(
        WRITE,
        () -> {
          drive.store(drive.zoneSize, Arrays.copyOf(bytes, BLOCK));
          return ErrnoException.EINTR;
        });
    write(1, 0);
    assertThat(drive.zones.get(1).data).isEqualTo(bytes);
  }

  @Test
  void findsThePointerAfterAFailedWrite() {
    drive.maxTransfer = BLOCK;
    drive.next(WRITE, () -> 0, () -> ErrnoException.EIO);
    assertFails(
        () -> write(1, 0),
        route == Route.LIBZBC_6_GENERIC ? "sense key 5 and code 2104" : "errno 5");
    assertFails(() -> write(1, 0), "not at its pointer, 4096");
    device.write(1, BLOCK, bytes, BLOCK, 3 * BLOCK);
    assertThat(read(1)).isEqualTo(bytes);
  }

  @Test
  void noticesAZoneThatTurnsReadOnly() {
    write(1, 0);
    drive.set(1, 2, 13);
    assertFails(() -> write(1, bytes.length), "refused the command");
    assertFails(() -> device.reset(1), "it is read-only");
    assertThat(read(1)).isEqualTo(bytes);
  }

  @Test
  void classifiesEveryKindOfZone() {
    FakeDrive odd = new FakeDrive(BLOCK, 10, 1 << 20, 1 << 20);
    int[][] kinds = {
      {1, 0}, {2, 13}, {2, 15}, {5, 0}, {2, 5}, {4, 1}, {9, 1}, {2, 3}, {3, 4}, {2, 14}
    };
    for (int zone = 0; zone < kinds.length; zone++) {
      odd.set(zone, kinds[zone][0], kinds[zone][1]);
    }
    odd.zones.get(8).data = bytes;
    if (route == Route.LIBZBC_5_BLOCK) {
      odd.set(3, 2, 15); // The block layer shows no gaps.
    }
    attach(odd);
    long all = 1 << 20;
    assertThat(device.report())
        .containsExactly(
            new ZoneReport(CONVENTIONAL, all, 0),
            new ZoneReport(READ_ONLY, all, all),
            new ZoneReport(OFFLINE, all, 0),
            new ZoneReport(OFFLINE, route == Route.LIBZBC_5_BLOCK ? all : 0, 0),
            new ZoneReport(OFFLINE, all, 0),
            new ZoneReport(CONVENTIONAL, all, 0),
            new ZoneReport(OFFLINE, all, 0),
            new ZoneReport(ACTIVE, all, 0),
            new ZoneReport(ACTIVE, all, bytes.length),
            new ZoneReport(FULL, all, all));
    for (int zone : new int[] {0, 1, 2, 3, 4, 5, 6}) {
      assertFails(() -> write(zone, 0), "it is ");
      assertFails(() -> device.finish(zone), "it is ");
      assertFails(() -> device.reset(zone), "it is ");
    }
    assertFails(() -> read(2), "offline");
    assertThat(List.of(READ, WRITE, FINISH, RESET)).allMatch(each -> drive.count(each) == 0);
  }

  @Test
  void flushesFirstAndThenOnlyAfterChanges() {
    assertThat(flushesToSync(1)).isOne();
    assertThat(flushesToSync(1)).isZero();
    write(1, 0);
    write(2, 0);
    assertThat(flushesToSync(1)).isOne();
    assertThat(flushesToSync(2)).isZero();
    device.finish(1);
    assertThat(flushesToSync(1)).isOne();
    device.reset(1);
    assertThat(flushesToSync(1)).isOne();
  }

  @Test
  void flushesAgainForAWriteMadeDuringAFlush() {
    drive.next(FLUSH, () -> writeThen(2, 0));
    device.sync(1);
    assertThat(flushesToSync(2)).isOne();
  }

  @Test
  void remembersAFailedFlushUntilTheZoneIsReset() {
    write(1, 0);
    device.sync(1);
    write(2, 0);
    write(3, 0);
    device.reset(5);
    drive.next(FLUSH, () -> writeThen(4, ErrnoException.EIO));
    assertFails(() -> device.sync(2), "errno 5");

    assertThat(flushesToSync(5)).isOne();
    for (int zone : new int[] {2, 3, 4}) {
      assertFails(() -> device.sync(zone), "an earlier flush failed");
    }
    write(1, bytes.length);
    assertThat(flushesToSync(1)).isOne();
    device.reset(2);
    write(2, 0);
    assertThat(flushesToSync(2)).isOne();
    assertFails(() -> device.sync(3), "an earlier flush failed");
  }

  @Test
  void countsAWriteInFlightAsLostToAFailedFlush() {
    drive.next(FLUSH, () -> ErrnoException.EIO);
    drive.next(
        WRITE,
        () -> {
          assertFails(() -> device.sync(1), "errno 5");
          return 0;
        });
    write(2, 0);
    assertFails(() -> device.sync(2), "an earlier flush failed");
  }

  @Test
  void countsThePreviousHoldersWritesAsLostToAFailedFirstFlush() {
    write(1, 0);
    attach(drive);
    drive.next(FLUSH, () -> ErrnoException.EIO);
    assertFails(() -> device.sync(2), "errno 5");
    assertFails(() -> device.sync(1), "an earlier flush failed");
    assertThat(flushesToSync(2)).isOne();
  }

  @Test
  void closesOnlyOnceCallsHaveEnded() throws Exception {
    write(1, 0);
    Thread closer = new Thread(device::close);
    drive.next(
        READ,
        () -> {
          closer.start();
          while (closer.isAlive() && closer.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
          }
          return 0;
        });
    assertThat(read(1)).isEqualTo(bytes);
    closer.join();
    machine.assertNothingHeld();
  }

  @Test
  void reusesBuffersAndSurvivesHavingNone() {
    machine.libc.outOfMemory = true;
    assertFails(() -> write(1, 0), "no native memory");
    machine.libc.outOfMemory = false;
    write(1, 0);
    assertThat(read(1)).isEqualTo(bytes);
    assertThat(machine.libc.memory).hasSize(1);
  }

  private void attach(FakeDrive attached) {
    if (device != null) {
      close();
    }
    drive = attached;
    machine = new Machine(root, drive);
    device = machine.open(route);
  }

  private void write(int zone, long offset) {
    device.write(zone, offset, bytes, 0, bytes.length);
  }

  private int writeThen(int zone, int errno) {
    write(zone, 0);
    return errno;
  }

  private byte[] read(int zone) {
    byte[] into = new byte[bytes.length];
    device.read(zone, 0, into, 0, into.length);
    return into;
  }

  private int flushesToSync(int zone) {
    int before = drive.count(FLUSH);
    device.sync(zone);
    return drive.count(FLUSH) - before;
  }

  private void assertFails(ThrowingCallable call, String reason) {
    assertThatThrownBy(call)
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll(device.location(), reason);
  }
}
