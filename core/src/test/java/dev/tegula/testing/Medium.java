package dev.tegula.testing;

import dev.tegula.spi.Storage;
import java.util.Map;
import java.util.Random;

/** The kind of storage that a {@link StoreSuite} runs on. */
public interface Medium {
  /** The engine's own files, straight on the disk. */
  Medium DIRECTORY = (disk, random) -> disk;

  /** The same, under Windows' rules for mapped and open files. */
  Medium WINDOWS =
      (disk, random) -> {
        SimulatedStorage.diskOf(disk).applyWindowsRules();
        return disk;
      };

  /** Returns whether the engine's files are those of a directory, and not in zones. */
  default boolean isDirectory() {
    return this == DIRECTORY || this == WINDOWS;
  }

  /** Returns the storage, built on a simulated disk, with any choices drawn from {@code random}. */
  Storage over(Storage disk, Random random);

  /** Returns the options that select this kind for a real directory. */
  default Map<String, String> options() {
    return Map.of();
  }
}
