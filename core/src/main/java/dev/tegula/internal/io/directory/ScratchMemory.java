package dev.tegula.internal.io.directory;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.tegula.StoreException;
import dev.tegula.internal.util.DirectLimit;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.spi.Mapping;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Memory that a deleted temporary file backs. It does not count against the JVM's limit, and the
 * kernel can page it out.
 */
public final class ScratchMemory {
  private static final int PIECE = 64 << 10;

  private ScratchMemory() {}

  public static DirectMemory allocate(int size) {
    Path path = create();
    try (Descriptor file = Descriptor.reopen(path);
        FileMapper mapper = new FileMapper()) {
      // A full disk must fail these writes, and not a later store through the mapping.
      byte[] zeroes = new byte[Math.min(size, PIECE)];
      for (long at = 0; at < size; at += PIECE) {
        file.write(at, zeroes, 0, (int) Math.min(PIECE, size - at));
      }
      Mapping mapping =
          requireNonNull(Futures.getUnchecked(mapper.forWriting(path, 0, size, null, mapped -> {})))
              .orElseThrow(
                  () ->
                      new StoreException(
                          "There is no direct memory left, and "
                              + path
                              + " could not be mapped. Raise -XX:MaxDirectMemorySize."));
      return new DirectMemory(
          mapping.bytes(),
          () -> {
            mapping.close();
            path.toFile().delete(); // Windows could not delete it while it was mapped.
          });
    } finally {
      path.toFile().delete();
    }
  }

  private static Path create() {
    try {
      return Files.createTempFile("tegula", ".memory");
    } catch (IOException e) {
      throw IoErrors.of("create a file in", Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  /** Allocates for a replay of the WAL, which may be unable to flush and so must not run out. */
  public static DirectMemory orDirect(int size) {
    try {
      return DirectLimit.isScarce(size) ? allocate(size) : new DirectMemory(size);
    } catch (StoreException e) {
      return DirectLimit.isScarce(size) ? new DirectMemory(size) : allocate(size);
    }
  }
}
