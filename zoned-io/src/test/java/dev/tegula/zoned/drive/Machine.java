package dev.tegula.zoned.drive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.zoned.device.ZoneDevice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A Linux machine with one fake drive, and a sysfs of plain files. */
final class Machine {
  /** The ways to reach the drive. */
  enum Route {
    ZONED_BLOCK,
    LIBZBC_5_BLOCK,
    LIBZBC_5_GENERIC,
    LIBZBC_6_BLOCK,
    LIBZBC_6_GENERIC
  }

  static final String DISK = "sys/dev/block/8:0/";
  static final String BEHIND = "sys/dev/char/21:0/device/block/sda/";

  final FakeDrive drive;
  final FakeLibc libc;
  final FakeZbc five;
  final FakeZbc six;
  final Path root;
  final Path block;
  final Path generic;
  final Map<Path, DeviceNode> nodes = new HashMap<>();
  String system = "Linux";
  String architecture = "amd64";
  String release = "6.1.0-40-amd64";

  Machine(Path root, FakeDrive drive) {
    this.root = root;
    this.drive = drive;
    libc = new FakeLibc(drive);
    five = new FakeZbc(5, drive, libc);
    six = new FakeZbc(6, drive, libc);
    block = root.resolve("dev/sda");
    generic = root.resolve("dev/sg0");
    nodes.put(block, new DeviceNode(DeviceNode.Kind.BLOCK, "8:0"));
    nodes.put(generic, new DeviceNode(DeviceNode.Kind.SCSI_GENERIC, "21:0"));
    set(BEHIND + "dev", "8:0");
    set(DISK + "size", drive.size() / 512);
    set(DISK + "queue/zoned", "host-managed");
    set(DISK + "queue/logical_block_size", 512);
    set(DISK + "queue/physical_block_size", drive.block);
    set(DISK + "queue/max_active_zones", drive.maxActive);
    set(DISK + "queue/max_sectors_kb", 64);
    set(DISK + "queue/max_segments", 128);
    set(DISK + "queue/scheduler", "[mq-deadline] none");
  }

  void set(String file, Object value) {
    try {
      Files.createDirectories(root.resolve(file).getParent());
      Files.writeString(root.resolve(file), value + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ZoneDevice open(Route route) {
    return open(route, route.name().endsWith("GENERIC") ? generic : block);
  }

  ZoneDevice open(Route route, Path device) {
    HostSystem host = new HostSystem(system, architecture, release, root, this::node);
    return switch (route) {
      case ZONED_BLOCK -> ZonedBlock.open(device, host, () -> libc);
      case LIBZBC_5_BLOCK, LIBZBC_5_GENERIC -> Libzbc.open(device, host, () -> libc, () -> five);
      case LIBZBC_6_BLOCK, LIBZBC_6_GENERIC -> Libzbc.open(device, host, () -> libc, () -> six);
    };
  }

  private DeviceNode node(Path path) throws NoSuchFileException {
    if (!nodes.containsKey(path)) {
      throw new NoSuchFileException(path.toString());
    }
    return nodes.get(path);
  }

  void assertNothingHeld() {
    assertThat(libc.descriptors).isEmpty();
    assertThat(libc.memory).isEmpty();
    assertThat(five.handles).isEmpty();
    assertThat(six.handles).isEmpty();
  }
}
