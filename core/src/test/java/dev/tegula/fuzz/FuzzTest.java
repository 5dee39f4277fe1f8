package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import dev.tegula.testing.Jvm;
import dev.tegula.testing.Seeds;
import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs Jazzer on each reader, with a heap and a time limit that no huge allocation or hang fits.
 */
@Tag("slow")
class FuzzTest {
  private static final int RUNS = 4000;

  @ParameterizedTest
  @ValueSource(
      classes = {LogTarget.class, ManifestTarget.class, TableTarget.class, ValuesTarget.class})
  void aReaderThrowsNothingButCorruption(Class<?> target, @TempDir Path scratch) {
    long runs = (long) Math.ceil(RUNS * Seeds.EFFORT);
    Seeds.spend(
        RUNS,
        "inputs to " + target.getSimpleName(),
        seed -> {
          Jvm.Outcome outcome =
              Jvm.current("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
                  .run(
                      Jazzer.class,
                      "--target_class=" + target.getName(),
                      "--instrumentation_includes=dev.tegula.internal.**",
                      "--reproducer_path=" + scratch,
                      "-artifact_prefix=" + scratch + File.separator,
                      "-seed=" + (seed & Integer.MAX_VALUE),
                      "-runs=" + runs,
                      "-max_len=64",
                      "-timeout=30");
          assertThat(outcome.status()).as(outcome.err()).isZero();
          assertThat(outcome.err()).contains("Done " + runs + " runs");
          return runs;
        });
  }
}
