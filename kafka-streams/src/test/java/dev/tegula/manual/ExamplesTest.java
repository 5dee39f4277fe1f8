package dev.tegula.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tegula.testing.Jvm;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles and runs every Java example of the README and the manual. A comment such as {@code //
 * prints a, b} gives the lines that an example must print. It is in this module because the
 * examples also use Kafka Streams and RocksDB.
 */
class ExamplesTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
  private static final Pattern PRINTS = Pattern.compile("// prints (.*)");
  private static final Pattern CLASS = Pattern.compile("(?:public |final )*class (\\w+)");

  private static final String COMMON =
      """
      import static java.nio.charset.StandardCharsets.UTF_8;
      import java.nio.file.Path;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.function.*;
      import java.util.stream.*;
      import org.apache.kafka.streams.processor.api.Processor;
      """;

  private static final String TEGULA =
      """
      import dev.tegula.*;
      import dev.tegula.kafka.*;
      import dev.tegula.spi.*;
      import dev.tegula.testing.*;
      import org.apache.kafka.common.serialization.Serdes;
      import org.apache.kafka.streams.state.Stores;
      """;

  /** What an example may take for granted. */
  private static final String GIVEN =
      """
      static Path path = Path.of("path");
      static byte[] key = {'k'}, value = {'v'}, from = {'a'}, to = {'z'};
      static Properties properties = new Properties();
      static io.micrometer.core.instrument.MeterRegistry registry = new io.micrometer.core.instrument.simple.SimpleMeterRegistry();
      static org.apache.kafka.streams.Topology topology = new org.apache.kafka.streams.Topology()
          .addSource("source", "topic")
          .addProcessor("processor", () -> new Idle(), "source");
      static class Idle implements Processor<Object, Object, Void, Void> {
        public void process(org.apache.kafka.streams.processor.api.Record<Object, Object> record) {}
      }
      static void use(byte[] key, byte[] value) {}
      """;

  @TempDir Path folder;

  static Stream<Named<String>> examples() throws IOException {
    List<Named<String>> examples = new ArrayList<>();
    for (Path page : Pages.all()) {
      int number = 0;
      for (Matcher block = BLOCK.matcher(Files.readString(page)); block.find(); ) {
        examples.add(Named.of(page.getFileName() + ", example " + ++number, block.group(1)));
      }
    }
    return examples.stream();
  }

  @ParameterizedTest
  @MethodSource("examples")
  void compilesAndRuns(String example) throws Exception {
    Matcher declared = CLASS.matcher(example);
    if (declared.lookingAt()) {
      compile(declared.group(1), COMMON + TEGULA + example);
      return;
    }
    boolean opensItsOwn =
        example.contains(".open(")
            && (example.contains("Store store") || example.contains("\"data\""));
    String body =
        opensItsOwn
            ? example
            : "try (Store store = Store.open(Path.of(\"data\"), Options.builder().logRetention(1 << 20).build())) {\n"
                + example
                + "}";
    compile(
        "Example",
        COMMON
            + (example.contains("RocksDB") ? "import org.rocksdb.*;" : TEGULA)
            + "public class Example {"
            + GIVEN
            + "public static void main(String[] arguments) throws Exception {"
            + body
            + "}}");

    Process process =
        new ProcessBuilder(
                Jvm.current().home().resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                "." + File.pathSeparator + Jvm.classPath(entry -> true),
                "Example")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    List<String> printed = process.inputReader().lines().toList();
    assertThat(printed)
        .isEqualTo(
            PRINTS
                .matcher(example)
                .results()
                .flatMap(comment -> Splitter.on(", ").splitToStream(comment.group(1)))
                .toList());
    assertThat(process.waitFor()).isZero();
  }

  private void compile(String name, String source) throws IOException {
    Path file = Files.writeString(folder.resolve(name + ".java"), source);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", file.toString());
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }
}
