package dev.tegula.zoned.drive;

import dev.tegula.StoreException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The machine that a drive is attached to.
 *
 * @param root the directory that holds {@code sys} and {@code dev}
 */
record HostSystem(String system, String architecture, String release, Path root, Nodes nodes) {
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  interface Nodes {
    DeviceNode at(Path path) throws IOException;
  }

  static HostSystem current() {
    return new HostSystem(
        System.getProperty("os.name", ""),
        System.getProperty("os.arch", ""),
        System.getProperty("os.version", ""),
        Path.of("/"),
        DeviceNode::of);
  }

  static StoreException openError(Path device, String reason) {
    return new StoreException("Could not open " + device + ": " + reason + ".");
  }

  /**
   * Returns the device node at a path. Throws if this operating system or architecture is not
   * supported.
   */
  DeviceNode node(Path device) {
    if (!system.equals("Linux") || direct() == 0) {
      throw openError(
          device,
          "zoned drives need Linux on x86-64 or arm64, and this is %s on %s. Use a directory, with"
                  .formatted(system, architecture)
              + " storage=emulated-zones if you want zones");
    }
    try {
      return nodes.at(device);
    } catch (NoSuchFileException e) {
      throw openError(device, "there is no such device. List the drives with lsblk --zoned");
    } catch (AccessDeniedException e) {
      throw openError(device, "permission denied. Let this user search the directories above it");
    } catch (IOException | UnsupportedOperationException e) {
      throw new StoreException("Could not open " + device + ": " + e, e);
    }
  }

  /**
   * Returns the value of O_DIRECT, or zero on an unsupported architecture. It is the only constant
   * used here that differs between architectures.
   */
  int direct() {
    return switch (architecture) {
      case "amd64", "x86_64" -> 0x4000;
      case "aarch64", "arm64" -> 0x10000;
      default -> 0;
    };
  }

  /** From 6.10, Linux keeps a zone's writes in order whatever the I/O scheduler. */
  boolean ordersWrites() {
    Matcher version = VERSION.matcher(release);
    if (!version.lookingAt()) {
      return false;
    }
    int major = Integer.parseInt(version.group(1));
    return major > 6 || (major == 6 && Integer.parseInt(version.group(2)) >= 10);
  }
}
