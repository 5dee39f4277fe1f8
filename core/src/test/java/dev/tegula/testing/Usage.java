package dev.tegula.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** How many descriptors and mappings this process has of the files in a folder, as Linux tells. */
public record Usage(long descriptors, long mappings) {
  private static final Path SELF = Path.of("/proc/self");

  public static boolean isKnown() {
    return Files.exists(SELF.resolve("maps"));
  }

  public static Usage of(Path folder) throws IOException {
    String name = folder.toRealPath().toString();
    long descriptors = 0;
    for (Path link : Folders.files(SELF.resolve("fd"), "")) {
      try {
        descriptors += Files.readSymbolicLink(link).startsWith(name) ? 1 : 0;
      } catch (NoSuchFileException e) {
        // It was closed after being listed, as the listing's own descriptor always is.
      }
    }
    return new Usage(
        descriptors,
        Files.readAllLines(SELF.resolve("maps")).stream()
            .filter(line -> line.contains(name))
            .count());
  }
}
