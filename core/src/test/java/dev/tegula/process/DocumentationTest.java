package dev.tegula.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Options;
import dev.tegula.Store;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the manual's table of meters true. */
class DocumentationTest {
  private static final Path PROJECT = Path.of("..");

  @TempDir Path folder;

  @Test
  void everyMeterIsInTheManual() throws IOException {

    String metrics = Files.readString(PROJECT.resolve("docs/metrics.md"));
    MeterRegistry registry = new SimpleMeterRegistry();

    try (Store store = Store.open(folder, Options.builder().meterRegistry(registry).build())) {
      store.put(new byte[1], new byte[1]);
      assertThat(registry.getMeters())
          .extracting(meter -> meter.getId().getName())
          .allMatch(name -> metrics.contains("`" + name + "`"));
    }
  }
}
