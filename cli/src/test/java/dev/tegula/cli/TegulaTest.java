package dev.tegula.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the command as a user does, with the real YCSB client in real child JVMs. */
class TegulaTest {
  private static final String FAULTY =
      "--binding dev.tegula.cli.FaultyClient -p home={dir} --workloads c --records 20 --operations 20";

  @TempDir Path temporary;
  private Path directory;
  private Path usersFile;

  private record Outcome(int exitCode, String out, String err) {
    List<JsonObject> phases() {
      assertThat(exitCode).as(err).isZero();
      JsonObject report = JsonParser.parseString(out).getAsJsonObject();
      return report.getAsJsonArray("phases").asList().stream()
          .map(JsonElement::getAsJsonObject)
          .toList();
    }
  }

  @BeforeEach
  void giveTheDirectoryAnOwner() throws IOException {
    directory = Files.createDirectory(temporary.resolve("my data"));
    usersFile = Files.writeString(directory.resolve("store"), "precious");
  }

  @AfterEach
  void theDirectoryIsAsItWas() {
    assertThat(directory.toFile().list()).containsExactly("store");
    assertThat(usersFile).hasContent("precious");
  }

  @Test
  void runsEveryWorkloadInTheRecommendedOrder() {
    List<JsonObject> phases =
        ycsb("--records 500 --operations 301 --threads 4 -p dataintegrity=true --json").phases();

    assertThat(phases)
        .extracting(phase -> phase.get("name").getAsString() + " " + phase.get("operations"))
        .containsExactly(
            "load 500", "A 301", "B 301", "C 301", "F 301", "D 301", "reload 500", "E 301");
    for (JsonObject phase : phases) {
      assertThat(phase.get("throughput").getAsDouble()).isPositive();
      assertThat(phase.get("p50Micros").getAsDouble())
          .isPositive()
          .isLessThanOrEqualTo(phase.get("p999Micros").getAsDouble());
    }
    assertThat(phases.get(0).get("writeAmplification").getAsDouble()).isGreaterThanOrEqualTo(2);
    assertThat(phases.get(3).get("writeAmplification").isJsonNull()).isTrue();
  }

  @Test
  void showsThatAStrategyWithNoOrderCannotScan() {
    Outcome outcome = ycsb("--strategy lsm-trie --workloads d,e --records 200 --operations 100");
    assertThat(outcome.exitCode).as(outcome.err).isZero();
    assertThat(outcome.out)
        .containsPattern("(?m)^D +\\d")
        .containsPattern("(?m)^E +not applicable: it scans, and lsm-trie keeps no key order")
        .doesNotContain("reload");
  }

  @Test
  void runsAWorkloadFileWithItsOwnCountsUnlessAFlagSaysOtherwise() throws IOException {
    Path file = temporary.resolve("mine");
    Files.writeString(
        file, "recordcount=3\noperationcount=4\nreadproportion=1\ntegula.memtable.size=1M");

    List<JsonObject> phases = ycsb("--operations 9 --threads 5 --json -P", file).phases();

    assertThat(phases)
        .extracting(phase -> phase.get("name").getAsString() + " " + phase.get("operations"))
        .containsExactly("load 3", "mine 9");
    assertThat(phases.get(1).get("options").toString()).contains("memtable.size");
  }

  @Test
  void printsOneTableForAnotherBinding() {
    Outcome outcome = ycsb(FAULTY);

    assertThat(outcome.exitCode()).as(outcome.err()).isZero();
    assertThat(outcome.out())
        .matches("Phase +Ops/s .* Write amp\\Rload( +[0-9,.]+){4} +- +-\\RC .* -\\R");
    assertThat(outcome.err()).contains("[1/2] load: 20 records", "[2/2] C: 20 operations");
  }

  @ParameterizedTest
  @CsvSource({
    "fault=status, INSERT returned SERVICE_UNAVAILABLE once; 6 of 20 operations succeeded",
    "fault=exception, a loose tile",
    "fault=memory, no room",
    "fault=init, no way in",
    "fault=cleanup, no way out",
    "dataintegrity=true, VERIFY returned ERROR 20 times",
    "requestdistribution=bell, Unknown request distribution"
  })
  void anyFailureIsReportedWithItsCause(String property, String cause) {
    assertFailure(ycsb(FAULTY + " -p " + property), 1, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--record 5 | --records",
        "--records 0 | recordcount must be a whole number",
        "--operations 3000000000 | operationcount must be a whole number",
        "--workloads a,g | no workload 'G'",
        "--strategy thatched | thatched",
        "-o memtabel.size=1M | memtabel.size",
        "-o memtable.size | KEY=VALUE",
        "-p dataintegrity=yes | true or false",
        "-p tegula.dir=elsewhere | --dir",
        "-p memtable.size=1M | Write tegula.memtable.size",
        "-p exportfile=out | exportfile",
        "-P absent | absent: no such file",
        "--classpath absent.jar | absent.jar",
        "--binding other.Client -o memtable.size=1M | are for Tegula"
      })
  void aMistakeIsRefusedBeforeAnythingStarts(String arguments, String message) {
    Outcome outcome = ycsb(arguments);

    assertFailure(outcome, 2, message);
    assertThat(outcome.err()).doesNotContain("[1/");
  }

  @Test
  void aClassThatIsNoBindingIsRefused() {
    assertFailure(ycsb("--binding no.Such"), 2, "There is no class no.Such");
    assertFailure(ycsb("--binding java.lang.String"), 2, "is not a binding");
  }

  @Test
  void aFileIsRefusedAsTheDirectory() {
    assertFailure(run(List.of("ycsb", "--dir", usersFile.toString())), 2, "a file is in the way");
  }

  @Test
  void helpAndVersionWorkAndASubcommandIsRequired() {
    assertThat(run(List.of("--help")).out()).contains("ycsb");
    assertThat(ycsb("--help").out()).contains("--workloads");
    assertThat(run(List.of("--version")).out()).startsWith("tegula ");
    assertFailure(run(List.of()), 2, "subcommand");
  }

  @Test
  void aSignalEndsTheClientAndRemovesTheStore() throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Tegula.class.getName()));
    command.addAll(arguments("--records 1000 -p target=10 --verbose"));
    Process tegula = new ProcessBuilder(command).start();
    try (BufferedReader err = tegula.errorReader()) {
      assertThat(err.lines().anyMatch(line -> line.startsWith("DBWrapper"))).isTrue();
      ProcessHandle client = tegula.children().findFirst().orElseThrow();

      tegula.toHandle().destroy();

      assertThat(tegula.waitFor()).isNotZero();
      assertThat(client.isAlive()).isFalse();
      assertThat(err.lines()).noneMatch(line -> line.contains("Exception"));
    } finally {
      tegula.destroyForcibly();
    }
  }

  private static void assertFailure(Outcome outcome, int exitCode, String message) {
    assertThat(outcome.err()).contains(message).doesNotContain("\tat ");
    assertThat(outcome.exitCode()).isEqualTo(exitCode);
    assertThat(outcome.out()).isEmpty();
  }

  private Outcome ycsb(String words, Path... files) {
    return run(arguments(words, files));
  }

  private List<String> arguments(String words, Path... files) {
    List<String> arguments = new ArrayList<>(List.of("ycsb", "--dir", directory.toString()));
    arguments.addAll(Run.BRIEF_JVMS);
    arguments.addAll(Splitter.on(' ').splitToList(words));
    for (Path file : files) {
      arguments.add(file.toString());
    }
    return arguments;
  }

  private static Outcome run(List<String> arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        Tegula.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments.toArray(String[]::new));
    return new Outcome(exitCode, out.toString(), err.toString());
  }
}
