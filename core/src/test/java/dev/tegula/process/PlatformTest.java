package dev.tegula.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Store;
import dev.tegula.testing.Data;
import dev.tegula.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the store in JVMs of its own, as a user would start them. */
@Tag("platform")
class PlatformTest {
  @TempDir Path root;

  /** Loads so many values of 1 KiB in random order, reopens the store, and reads them all back. */
  public static final class BulkLoad {
    private BulkLoad() {}

    public static void main(String[] arguments) {
      Path folder = Path.of(arguments[0]);
      int count = Integer.parseInt(arguments[1]);
      try (Store store = Store.open(folder)) {
        LongStream.range(0, count)
            .map(i -> i * 1_000_003 % count)
            .forEach(i -> store.put(Data.key(i), Data.value(i, 1024)));
      }
      try (Store store = Store.open(folder);
          Cursor cursor = store.scan(KeyRange.all())) {
        int right = 0;
        for (int i = 0; cursor.next(); i++) {
          byte[] expected = Data.value(i, 1024);
          right +=
              Arrays.equals(cursor.value(), expected)
                      && Arrays.equals(store.get(Data.key(i)), expected)
                  ? 1
                  : 0;
        }
        System.out.print(right);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dev.tegula.testing.Jvm#installed")
  void holdsMoreThanASmallHeapSilently(Jvm jdk) throws Exception {
    Jvm small = jdk.with("-Xmx32m", "-Djava.io.tmpdir=" + root.resolve("temp"));
    Files.createDirectory(root.resolve("temp"));

    assertThat(small.run(BulkLoad.class, root.resolve("store"), 100_000))
        .isEqualTo(new Jvm.Outcome(0, "100000", ""));
    assertThat(root.resolve("temp")).isEmptyDirectory();
  }

  @ParameterizedTest
  @MethodSource("dev.tegula.testing.Jvm#installed")
  void runsSilentlyOnTheModulePath(Jvm jdk) throws Exception {
    String modules =
        Jvm.classPath(
            entry ->
                entry.matches(
                    ".*(target.classes|(netty|guava|failureaccess|micrometer|jspecify)[^/]*\\.jar)"));
    Jvm modular = jdk.with("--module-path", modules, "--add-modules", "dev.tegula");
    if (jdk.feature() >= 23) {
      modular = modular.with("--sun-misc-unsafe-memory-access=deny");
    }

    assertThat(modular.run(BulkLoad.class, root, 1000)).isEqualTo(new Jvm.Outcome(0, "1000", ""));
  }

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  @Tag("long")
  void holdsFourGibibytesUnderASmallHeap() throws Exception {
    Jvm small = Jvm.current("-Xmx128m", "-XX:MaxDirectMemorySize=512m");

    assertThat(small.run(BulkLoad.class, root, 1 << 22))
        .isEqualTo(new Jvm.Outcome(0, "4194304", ""));
  }
}
