package dev.tegula.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Keyspace;
import dev.tegula.Merger;
import dev.tegula.Options;
import dev.tegula.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A strategy and a merger that only {@code --classpath} supplies. */
class ClassPathTest {
  private static final String SOURCE =
      """
      import dev.tegula.Merger;
      import dev.tegula.spi.*;

      public class Mine implements StrategyProvider, Merger {
        public String name() { return "mine"; }
        public byte[] merge(byte[] earlier, byte[] later) { return earlier; }
        public CompactionStrategy create(Settings settings) {
          return new dev.tegula.compaction.WokvProvider().create(settings);
        }
      }
      """;

  @TempDir static Path classes;
  @TempDir Path store;

  @BeforeAll
  static void compile() throws IOException {
    Path source = Files.writeString(classes.resolve("Mine.java"), SOURCE);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(services.resolve("dev.tegula.Merger"), "Mine");
    Files.writeString(services.resolve("dev.tegula.spi.StrategyProvider"), "Mine");
  }

  @Test
  void suppliesAStrategy() {
    assertThat(Run.of("put", store, "k", "v", "-o", "strategy=mine").exitCode()).isEqualTo(2);
    Run.of("put", store, "k", "v", "-o", "strategy=mine", "--classpath", classes).output();
    assertThat(Run.of("stats", store).exitCode()).isNotZero();
    assertThat(Run.of("stats", store, "--classpath", classes).output()).contains("Strategy mine");
    List<Object> ycsb =
        new ArrayList<>(
            List.of(
                "ycsb",
                "--strategy",
                "mine",
                "--classpath",
                classes,
                "--workloads",
                "c",
                "--records",
                10,
                "--operations",
                10));
    ycsb.addAll(Run.BRIEF_JVMS);
    assertThat(Run.of(ycsb.toArray()).output()).containsIgnoringCase("load");
  }

  @Test
  void suppliesAMerger() {
    try (Store open = Store.open(store)) {
      Keyspace first =
          open.keyspace(
              "first",
              Options.builder().merger(Merger.of("mine", (earlier, later) -> earlier)).build());
      first.merge(new byte[] {'k'}, new byte[] {'1'});
      open.flush();
      first.merge(new byte[] {'k'}, new byte[] {'2'});
    }
    assertThat(Run.of("get", store, "k", "--keyspace", "first").err())
        .contains("java:mine", "--classpath");
    assertThat(Run.of("get", store, "k", "--keyspace", "first", "--classpath", classes).output())
        .isEqualTo("1\n");
  }

  @Test
  void whatCannotBeLoadedIsAUsageError(@TempDir Path broken) throws IOException {
    assertThat(Run.of("scan", store, "--classpath", "absent.jar").err())
        .contains("absent.jar, which does not exist");
    Files.writeString(
        Files.createDirectories(broken.resolve("META-INF/services"))
            .resolve("dev.tegula.spi.StrategyProvider"),
        "Absent");
    Run run = Run.of("put", store, "k", "v", "--classpath", broken);
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("Absent");
  }
}
