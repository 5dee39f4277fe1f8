package dev.tegula.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tegula.Store;
import dev.tegula.testing.Folders;
import dev.tegula.testing.Jvm;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.Watchdog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs {@link MixedWork} for an hour, or for {@code -Dtegula.minutes}. In the first half its JVM is
 * killed every few seconds. The second half is one JVM, whose memory, descriptors and disk use must
 * level off.
 */
@Tag("long")
@EnabledOnOs(OS.LINUX)
class EnduranceTest {
  private static final Duration HALF = Duration.ofSeconds(30 * Long.getLong("tegula.minutes", 60));

  private record Sample(long anonymousBytes, long descriptors, long diskBytes) {}

  @TempDir Path store;

  @Test
  @Timeout(value = 24, unit = TimeUnit.HOURS)
  void nothingIsLostAndNothingKeepsGrowing() {
    // A budget of zero makes one round, whatever the effort.
    Seeds.spend(
        0,
        "runs",
        seed -> {
          Random random = new Random(seed);
          int kills = 1;
          for (Instant end = Instant.now().plus(HALF); Instant.now().isBefore(end); kills++) {
            runAndKill(random.nextLong(), 2 + random.nextInt(30));
          }
          List<Sample> samples = runAndKill(random.nextLong(), HALF.toSeconds());
          System.out.println(kills + " kills");
          assertLevel("anonymous memory", samples, Sample::anonymousBytes);
          assertLevel("descriptors", samples, Sample::descriptors);
          assertLevel("disk use", samples, Sample::diskBytes);
          return 1;
        });
  }

  /** The first third is for warming up. */
  private static void assertLevel(
      String what, List<Sample> samples, ToLongFunction<Sample> measure) {
    int third = samples.size() / 3;
    double middle =
        samples.subList(third, 2 * third).stream().mapToLong(measure).average().orElseThrow();
    double last =
        samples.subList(2 * third, samples.size()).stream()
            .mapToLong(measure)
            .average()
            .orElseThrow();
    System.out.printf(
        Locale.ROOT, "Mean %s: %,.0f in the middle third, %,.0f in the last%n", what, middle, last);
    assertThat(last).as(what).isLessThan(1.15 * middle);
  }

  private List<Sample> runAndKill(long seed, long seconds)
      throws IOException, InterruptedException {
    Watchdog.allow(Duration.ofSeconds(seconds));
    Process child =
        new ProcessBuilder(
                Jvm.current("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch")
                    .command(MixedWork.class, store, seed))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    List<Sample> samples = new ArrayList<>();
    long committed = 0;
    try {
      for (long tenth = 0; tenth < 10 * seconds; tenth++) {
        String line = child.inputReader().readLine();
        assertThat(line)
            .as("the next line from a JVM that should run until it is killed")
            .isNotNull();
        committed = Long.parseLong(line);
        if (tenth % 10 == 0) {
          samples.add(sample(child));
        }
      }
    } finally {
      child.destroyForcibly().waitFor();
    }
    try (Store survivor = Store.open(store, MixedWork.OPTIONS.toBuilder().readOnly(true).build())) {
      MixedWork work = new MixedWork(survivor);
      assertThat(work.transfers()).isGreaterThanOrEqualTo(committed);
      work.check();
      System.out.printf(Locale.ROOT, "%,d transfers%n", work.transfers());
    }
    return samples;
  }

  private Sample sample(Process child) throws IOException {
    Path process = Path.of("/proc", Long.toString(child.pid()));
    String anonymous =
        Iterables.find(
            Files.readAllLines(process.resolve("status")), line -> line.startsWith("RssAnon"));
    return new Sample(
        1024 * Long.parseLong(anonymous.replaceAll("\\D", "")),
        Folders.files(process.resolve("fd"), "").size(),
        Folders.size(store));
  }
}
