package dev.tegula.zoned.drive;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.StoreException;
import dev.tegula.zoned.device.ZoneDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The attributes of a block device, as read from sysfs. */
final class SysfsDisk {
  private static final Pattern CHOSEN = Pattern.compile("\\[(.+)]");

  /** The bytes that one scatter-gather segment of a request is sure to hold. */
  private static final int PAGE = 4096;

  private final HostSystem host;
  private final Path device;
  private final Path directory;

  private SysfsDisk(HostSystem host, Path device, Path directory) {
    this.host = host;
    this.device = device;
    this.directory = directory;
  }

  static SysfsDisk of(HostSystem host, Path device, DeviceNode node) {
    return new SysfsDisk(host, device, entry(host, device, "block", node));
  }

  /**
   * Returns the disk behind a SCSI generic node. Returns empty if it has no block device, as under
   * a kernel without zone support.
   */
  static Optional<SysfsDisk> behind(HostSystem host, Path device, DeviceNode node) {
    return children(device, entry(host, device, "char", node).resolve("device/block")).stream()
        .findFirst()
        .map(directory -> new SysfsDisk(host, device, directory));
  }

  private static Path entry(HostSystem host, Path device, String kind, DeviceNode node) {
    Path link = host.root().resolve("sys/dev").resolve(kind).resolve(node.number());
    try {
      return link.toRealPath();
    } catch (IOException e) {
      throw HostSystem.openError(
          device, link + " is missing. Check that the drive is attached and that /sys is mounted");
    }
  }

  /**
   * Returns the disk's path under {@code /dev}, after checking that the node there has the same
   * device number.
   */
  Path node() {
    Path path = host.root().resolve("dev").resolve(name());
    DeviceNode expected = new DeviceNode(DeviceNode.Kind.BLOCK, text("dev"));
    try {
      if (host.nodes().at(path).equals(expected)) {
        return path;
      }
    } catch (IOException e) {
      // An unreadable node is reported below, like a mismatched one.
    }
    throw HostSystem.openError(
        device,
        "its disk (%s) is not at %s, so it cannot be locked. Make that node available too"
            .formatted(expected.number(), path));
  }

  void checkWholeAndWritable() {
    if (Files.exists(directory.resolve("partition"))) {
      throw HostSystem.openError(device, "it is a partition. Name a whole zoned drive");
    }
    if (number("ro") != 0) {
      throw HostSystem.openError(device, "it is read-only. Make it writable with blockdev --setrw");
    }
  }

  void checkZoned() {
    if (!text("queue/zoned").startsWith("host-")) {
      throw HostSystem.openError(
          device,
          "it is not zoned. Name a drive that lsblk --zoned calls host-managed, or put a file"
              + " system on this one and name a directory there");
    }
  }

  /** Returns the limits of I/O through the block layer, and warns if that may reorder writes. */
  DriveLimits limits() {
    // A drive with small logical blocks may still write only whole physical ones.
    long granularity = number("queue/zone_write_granularity");
    long block =
        Math.max(
            number("queue/logical_block_size"),
            granularity > 0 ? granularity : number("queue/physical_block_size"));
    // Ignore max_open_zones: the drive closes implicitly opened zones itself when it needs to.
    long active = number("queue/max_active_zones");
    boolean ordered = host.ordersWrites() || checkSchedulers();
    return new DriveLimits(
        number("size") * DriveCommands.SECTOR,
        (int) block,
        active == 0 ? ZoneDevice.UNLIMITED : (int) Math.min(active, ZoneDevice.UNLIMITED),
        ordered ? Long.MAX_VALUE : oneRequest());
  }

  /**
   * Returns the largest write that the kernel does not split. A zone has one writer, so such a
   * write cannot be reordered with another.
   */
  private long oneRequest() {
    return Math.min(number("queue/max_sectors_kb") << 10, number("queue/max_segments") * PAGE);
  }

  /**
   * Returns whether the I/O scheduler keeps a zone's writes in order, and logs a warning if not.
   * For a stacked device, checks the devices beneath it.
   */
  private boolean checkSchedulers() {
    List<Path> beneath = children(device, directory.resolve("slaves"));
    if (!beneath.isEmpty()) {
      boolean ordered = true;
      for (Path lower : beneath) {
        SysfsDisk disk = new SysfsDisk(host, device, lower);
        ordered &= !disk.text("queue/zoned").startsWith("host-") || disk.checkSchedulers();
      }
      return ordered;
    }
    Matcher chosen = CHOSEN.matcher(text("queue/scheduler"));
    String scheduler = chosen.find() ? chosen.group(1) : "none";
    if (scheduler.equals("mq-deadline")) {
      return true;
    }
    System.getLogger("dev.tegula")
        .log(
            WARNING,
            ("%s uses the I/O scheduler %s, with which Linux %s may reorder a zone's writes. Each"
                    + " write is kept to one request instead, which is slower. As root, run: echo"
                    + " mq-deadline > /sys/block/%s/queue/scheduler")
                .formatted(device, scheduler, host.release(), name()));
    return false;
  }

  private String name() {
    return String.valueOf(directory.getFileName());
  }

  /** Older kernels lack some attributes, which then count as zero. */
  private long number(String attribute) {
    String text = text(attribute);
    try {
      return text.isEmpty() ? 0 : Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw unreadable(device, directory.resolve(attribute), e);
    }
  }

  private String text(String attribute) {
    try {
      return Files.readString(directory.resolve(attribute)).strip();
    } catch (NoSuchFileException e) {
      return "";
    } catch (IOException e) {
      throw unreadable(device, directory.resolve(attribute), e);
    }
  }

  private static List<Path> children(Path device, Path directory) {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw unreadable(device, directory, e);
    }
  }

  private static StoreException unreadable(Path device, Path file, Exception cause) {
    return new StoreException(
        "Could not open " + device + ": " + file + " is unreadable: " + cause, cause);
  }
}
