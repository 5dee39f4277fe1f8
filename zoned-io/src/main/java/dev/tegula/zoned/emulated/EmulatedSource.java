package dev.tegula.zoned.emulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.volume.Source;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** The emulated device in some files, which is made with the given geometry if there are none. */
public record EmulatedSource(Storage files, Supplier<Geometry> ifNew) implements Source {
  @Override
  public String location() {
    return files.location();
  }

  @Override
  public boolean isVacant() {
    return files.list().isEmpty();
  }

  @Override
  public boolean isPrivate() {
    return true;
  }

  @Override
  public ZoneDevice open() {
    return EmulatedDevice.open(files, ifNew);
  }

  /** The file that says whose log it is goes last, so that a second try knows too. */
  @Override
  public void eraseLog() {
    Path directory = Path.of(location(), "log");
    if (Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
      try (Storage log = Storage.directory(directory)) {
        List<String> owners = log.list().stream().filter(name -> name.endsWith(".owner")).toList();
        if (owners.size() == 1 && namesThis(log, owners.get(0))) {
          log.lock();
          log.list().stream()
              .filter(name -> name.matches("tegula-\\d+\\.log"))
              .forEach(log::delete);
          log.syncNames();
          log.delete(owners.get(0));
        }
      }
    }
  }

  private boolean namesThis(Storage log, String owner) {
    byte[] location = location().getBytes(UTF_8);
    try (ReadableFile file = log.open(owner)) {
      byte[] named = new byte[(int) Math.min(file.size(), location.length + 1L)];
      file.read(0, named, 0, named.length);
      return Arrays.equals(named, location);
    }
  }
}
