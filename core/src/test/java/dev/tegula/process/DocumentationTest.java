package dev.tegula.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.testing.Jvm;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the README's example and the manual's tables true. */
class DocumentationTest {
  private static final Path PROJECT = Path.of("..");

  @TempDir Path folder;

  @Test
  void theReadmeExampleCompilesAndRuns() throws Exception {
    Matcher example =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(PROJECT.resolve("README.md")));
    assertThat(example.find()).isTrue();
    String program =
        """
        import static java.nio.charset.StandardCharsets.UTF_8;
        import dev.tegula.*;
        import java.nio.file.Path;
        class Example { public static void main(String[] arguments) { %s } }
        """
            .formatted(example.group(1));
    Files.writeString(folder.resolve("Example.java"), program);
    String java = Jvm.current().home().resolve("bin/java").toString();

    Process process =
        new ProcessBuilder(
                java, "-cp", Jvm.classPath(entry -> !entry.contains("slf4j")), "Example.java")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();

    assertThat(process.inputReader().lines()).containsExactly("Ada", "Grace");
    assertThat(process.waitFor()).isZero();
  }

  @Test
  void everyOptionAndMeterIsInTheManual() throws IOException {
    String options = Files.readString(PROJECT.resolve("docs/options.md"));
    String metrics = Files.readString(PROJECT.resolve("docs/metrics.md"));
    MeterRegistry registry = new SimpleMeterRegistry();

    try (Store store = Store.open(folder, Options.builder().meterRegistry(registry).build())) {
      assertThat(store.options().asMap().keySet())
          .allMatch(key -> options.contains("`" + key + "`"));
      assertThat(registry.getMeters())
          .extracting(meter -> meter.getId().getName())
          .allMatch(name -> metrics.contains("`" + name + "`"));
    }
  }
}
