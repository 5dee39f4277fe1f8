package dev.tegula.zoned.drive;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.google.common.base.Splitter;
import dev.tegula.zoned.device.ZoneDevice;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import jnr.ffi.LibraryLoader;

/**
 * The real devices that tests may erase: only those that the environment names, as {@code
 * .ci/zoned-vm} does. {@code TEGULA_LIBZBC} lists copies of libzbc to try, separated by colons.
 */
public final class KernelDevices {
  static final String NONE =
      "ZONED_NULLB, ZONED_SCSI and ZONED_NVME name no device to erase. Run .ci/devices.";

  private KernelDevices() {}

  /**
   * One way to reach one device. Targets share devices, so use one at a time.
   *
   * @param storage the value of the option {@code storage}
   * @param library the value of {@code libzbc.path}, or empty for zoned-block
   */
  public record Target(String storage, Path device, String library) {
    public ZoneDevice open() {
      return storage.equals("libzbc") ? Libzbc.open(device, library) : ZonedBlock.open(device);
    }

    @Override
    public String toString() {
      return (storage + " " + device + " " + library).strip();
    }
  }

  /** Only version 6 has this function. */
  public interface Version {
    String zbc_version();
  }

  /** Returns every target, or skips the calling test if there are none. */
  public static List<Target> targets() {
    List<Target> targets = available();
    assumeFalse(targets.isEmpty(), NONE);
    return targets;
  }

  static List<Target> available() {
    List<Target> targets = new ArrayList<>();
    add(targets, "zoned-block", "", "ZONED_NULLB", "ZONED_SCSI", "ZONED_NVME");
    for (String library : libraries()) {
      add(targets, "libzbc", library, "ZONED_SCSI_SG", "ZONED_SCSI");
      if (named("ZONED_NULLB").isPresent() && isVersion5(library)) {
        add(targets, "libzbc", library, "ZONED_NULLB");
      }
    }
    return targets;
  }

  /** Returns the device that a variable names, or skips the calling test. */
  public static Path device(String variable) {
    Optional<Path> device = named(variable);
    assumeFalse(device.isEmpty(), variable + " names no device to erase. Run .ci/devices.");
    return device.orElseThrow();
  }

  public static List<String> libraries() {
    return Splitter.on(':')
        .omitEmptyStrings()
        .splitToList(System.getenv().getOrDefault("TEGULA_LIBZBC", ""));
  }

  private static void add(List<Target> targets, String storage, String library, String... names) {
    for (String variable : names) {
      named(variable).ifPresent(device -> targets.add(new Target(storage, device, library)));
    }
  }

  private static Optional<Path> named(String variable) {
    return Optional.ofNullable(System.getenv(variable)).filter(s -> !s.isEmpty()).map(Path::of);
  }

  private static boolean isVersion5(String library) {
    try {
      return LibraryLoader.create(Version.class).load(library).zbc_version().startsWith("5");
    } catch (UnsatisfiedLinkError e) {
      return true;
    }
  }
}
