package dev.tegula.internal.io.directory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.spi.Placement;
import dev.tegula.spi.WritableFile;
import dev.tegula.testing.Seeds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the sizes of the pieces, a file holds just what was appended. */
class AppenderTest {
  @TempDir Path folder;

  static Stream<Placement> placements() {
    return Stream.of(new Placement.Log(), new Placement.Table(1), new Placement.Manifest());
  }

  @ParameterizedTest
  @MethodSource("placements")
  void keepsPiecesOfEverySize(Placement placement) {
    Seeds.spend(8, "files", seed -> write(placement, new Random(seed)));
  }

  private long write(Placement placement, Random random) throws IOException {
    byte[] all = new byte[12 << 20];
    random.nextBytes(all);
    int bits = 14 + random.nextInt(8);
    try (DirectoryStorage storage = new DirectoryStorage(folder);
        WritableFile file = storage.create("file", placement)) {
      for (int size = 0; size < all.length; ) {
        int length = Math.min(all.length - size, random.nextInt(2 << random.nextInt(bits)));
        file.append(all, size, length);
        size += length;
        if (random.nextInt(100) == 0) {
          file.flush();
        }
      }
      file.flush();
    }
    assertThat(Arrays.mismatch(Files.readAllBytes(folder.resolve("file")), all)).isEqualTo(-1);
    return 1;
  }
}
