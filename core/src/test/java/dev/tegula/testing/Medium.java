package dev.tegula.testing;

import dev.tegula.spi.Storage;
import java.util.Map;
import java.util.Random;

/** The kind of storage that a {@link StoreSuite} runs on. */
public interface Medium {
  /** The engine's own files, straight on the disk. */
  Medium DIRECTORY = (disk, random) -> disk;

  /** Returns the storage, built on a simulated disk, with any choices drawn from {@code random}. */
  Storage over(Storage disk, Random random);

  /** Returns the options that select this kind for a real directory. */
  default Map<String, String> options() {
    return Map.of();
  }
}
