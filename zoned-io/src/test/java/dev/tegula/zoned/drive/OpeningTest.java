package dev.tegula.zoned.drive;

import static dev.tegula.zoned.drive.Machine.BEHIND;
import static dev.tegula.zoned.drive.Machine.DISK;
import static dev.tegula.zoned.drive.Machine.Route.LIBZBC_5_BLOCK;
import static dev.tegula.zoned.drive.Machine.Route.LIBZBC_6_BLOCK;
import static dev.tegula.zoned.drive.Machine.Route.LIBZBC_6_GENERIC;
import static dev.tegula.zoned.drive.Machine.Route.ZONED_BLOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.drive.FakeDrive.Command;
import dev.tegula.zoned.drive.Machine.Route;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is opened, what is refused, and in which words. */
class OpeningTest {
  @TempDir Path root;
  private Machine machine;

  @BeforeEach
  void build() {
    machine = new Machine(root, FakeDrive.smr());
  }

  @AfterEach
  void leavesNothingBehind() {
    machine.assertNothingHeld();
  }

  @Test
  void recognizesNoOrdinaryPath() throws Exception {
    List<Path> paths =
        List.of(
            root,
            root.resolve("missing"),
            Files.createFile(root.resolve("sg0")),
            Path.of("/dev/null"),
            FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules"));
    assertThat(paths).noneMatch(ZonedBlock::recognizes).noneMatch(Libzbc::recognizes);
  }

  @Test
  void decodesDeviceNumbers() {
    assertThat(DeviceNode.decode(0x61B0, 0x1231_0345L))
        .isEqualTo(new DeviceNode(DeviceNode.Kind.BLOCK, "259:74565"));
    assertThat(DeviceNode.decode(0x21B0, 0x1502))
        .isEqualTo(new DeviceNode(DeviceNode.Kind.SCSI_GENERIC, "21:2"));
    assertThat(DeviceNode.decode(0x21B0, 0x0103).kind()).isEqualTo(DeviceNode.Kind.OTHER);
  }

  @ParameterizedTest
  @EnumSource
  void refusesOtherSystems(Route route) {
    machine.architecture = "ppc64le";
    assertRefused(() -> machine.open(route), "x86-64 or arm64", "ppc64le");
    machine.architecture = "aarch64";
    machine.system = "Mac OS X";
    assertRefused(() -> machine.open(route), "need Linux", "emulated-zones");
  }

  @ParameterizedTest
  @EnumSource
  void usesTheFlagsOfArm64(Route route) {
    machine.architecture = "aarch64";
    machine.libc.direct = 0x10000;
    try (ZoneDevice device = machine.open(route)) {
      device.write(1, 0, new byte[4096], 0, 4096);
      assertThat(device.report().get(1).pointer()).isEqualTo(4096);
    }
  }

  @ParameterizedTest
  @EnumSource
  void explainsPathsThatAreNoDevice(Route route) {
    assertRefused(() -> machine.open(route, root.resolve("sdz")), "sdz", "no such device");
    machine.nodes.put(root, new DeviceNode(DeviceNode.Kind.OTHER, "0:0"));
    assertRefused(() -> machine.open(route, root), "block device", "emulated-zones");
  }

  @ParameterizedTest
  @EnumSource
  void explainsPermissionsAfterASignal(Route route) {
    machine.libc.openErrors.addAll(List.of(ErrnoException.EINTR, ErrnoException.EACCES));
    assertRefused(() -> machine.open(route), "permission denied", "group disk");
  }

  @ParameterizedTest
  @EnumSource
  void refusesADiskHeldByAnyRoute(Route route) {
    try (ZoneDevice holder = machine.open(route)) {
      for (Route other : Route.values()) {
        assertThatThrownBy(() -> machine.open(other))
            .isInstanceOf(StoreLockedException.class)
            .hasMessageContaining("mounted");
      }
      assertThat(holder.report()).hasSize(18);
    }
  }

  @ParameterizedTest
  @EnumSource
  void letsGoIfTheReportFails(Route route) {
    machine.drive.next(Command.REPORT, () -> ErrnoException.EIO);
    assertRefused(() -> machine.open(route), "errno 5");
  }

  @ParameterizedTest
  @EnumSource(names = {"ZONED_BLOCK", "LIBZBC_5_BLOCK"})
  void refusesUnfitBlockDevices(Route route) {
    machine.set(DISK + "ro", 1);
    assertRefused(() -> machine.open(route), "read-only", "--setrw");
    machine.set(DISK + "partition", 1);
    assertRefused(() -> machine.open(route), "partition", "whole");
    machine.nodes.put(machine.block, new DeviceNode(DeviceNode.Kind.BLOCK, "8:16"));
    assertRefused(() -> machine.open(route), "/sys is mounted");
  }

  @Test
  void refusesDrivesWithoutZones() {
    machine.set(DISK + "queue/zoned", "none");
    assertRefused(() -> machine.open(ZONED_BLOCK), "not zoned", "file system");
    machine.six.model = 4;
    assertRefused(() -> machine.open(LIBZBC_6_GENERIC), "not zoned");
  }

  @Test
  void sendsGenericNodesToLibzbc() {
    assertRefused(() -> machine.open(ZONED_BLOCK, machine.generic), "storage=libzbc");
  }

  @Test
  void sendsZnsToZonedBlock() {
    machine = new Machine(root, FakeDrive.zns());
    machine.six.scsi = false;
    assertRefused(() -> machine.open(LIBZBC_5_BLOCK), "zone capacity", "storage=zoned-block");
    assertRefused(() -> machine.open(LIBZBC_6_BLOCK), "storage=zoned-block");
  }

  @Test
  void takesTheActiveLimitFromTheKernel() {
    machine.set(DISK + "queue/max_active_zones", 14);
    for (Route route : List.of(ZONED_BLOCK, LIBZBC_5_BLOCK)) {
      try (ZoneDevice device = machine.open(route)) {
        assertThat(device.maxActive()).isEqualTo(14);
      }
    }
  }

  @Test
  void prefersTheWriteGranularityToThePhysicalBlock() {
    machine.set(DISK + "queue/physical_block_size", 16384);
    machine.set(DISK + "queue/zone_write_granularity", 4096);
    try (ZoneDevice device = machine.open(ZONED_BLOCK)) {
      assertThat(device.blockSize()).isEqualTo(4096);
    }
    machine.set(DISK + "queue/zone_write_granularity", 520);
    assertRefused(() -> machine.open(ZONED_BLOCK), "blocks of 520");
  }

  @Test
  void takesTheSizeForTheCapacityOnOldKernels() {
    machine.libc.reportsCapacity = false;
    try (ZoneDevice device = machine.open(ZONED_BLOCK)) {
      assertThat(device.report().get(1).capacity()).isEqualTo(machine.drive.zoneSize);
    }
  }

  @Test
  void locksAGenericNodeThatHasNoDisk() throws Exception {
    Files.delete(root.resolve(BEHIND + "dev"));
    Files.delete(root.resolve(BEHIND));
    try (ZoneDevice holder = machine.open(LIBZBC_6_GENERIC)) {
      assertThatThrownBy(() -> machine.open(LIBZBC_6_GENERIC))
          .isInstanceOf(StoreLockedException.class)
          .hasMessageContaining(holder.location());
    }
  }

  @Test
  void refusesAGenericNodeWhoseDiskIsOutOfReach() {
    machine.nodes.put(machine.block, new DeviceNode(DeviceNode.Kind.BLOCK, "8:16"));
    assertRefused(() -> machine.open(LIBZBC_6_GENERIC), "cannot be locked");
    machine.nodes.remove(machine.block);
    assertRefused(() -> machine.open(LIBZBC_6_GENERIC), "cannot be locked");
  }

  @Test
  void saysWhatToInstallForAMissingLibrary() throws Exception {
    Path junk = Files.writeString(root.resolve("junk.so"), "not a library");
    Path other = Path.of(System.getProperty("java.home"), "lib", System.mapLibraryName("zip"));
    for (Path library : List.of(root.resolve("libzbc.so.6"), junk, other)) {
      assertRefused(
          () -> NativeLibraries.zbc(library.toString()),
          library.toString(),
          "Install libzbc 5 or 6",
          "libzbc.path");
    }
  }

  private static void assertRefused(ThrowingCallable call, String... words) {
    assertThatThrownBy(call)
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContainingAll(words);
  }
}
