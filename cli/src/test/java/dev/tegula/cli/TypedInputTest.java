package dev.tegula.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Store;
import dev.tegula.testing.Data;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Directories, paths and files as people really have them. */
class TypedInputTest {
  @TempDir Path folder;

  private Path store() {
    return folder.resolve("store");
  }

  @ParameterizedTest
  @ValueSource(strings = {"directory", "emulated-zones"})
  void aDirectoryOfClutterCountsAsEmpty(String storage) throws IOException {
    Path copy = folder.resolve("copy");
    List<String> clutter = List.of(".gitkeep", ".DS_Store", "Thumbs.db", "._tegula.manifest");
    for (Path directory : List.of(store(), copy)) {
      for (String name : clutter) {
        Files.createFile(Files.createDirectories(directory).resolve(name));
      }
    }
    Run.of("put", store(), "k", "v", "-o", "storage=" + storage).output();
    Run.of("checkpoint", store(), copy).output();
    assertThat(Run.of("get", copy, "k").output()).isEqualTo("v\n");
    clutter.forEach(name -> assertThat(store().resolve(name)).exists());
  }

  @Test
  void otherHiddenFilesDoNot() throws IOException {
    Files.createFile(folder.resolve(".bashrc"));
    assertThat(Run.of("put", folder, "k", "v").err()).contains(".bashrc");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"/var/logs\"",
        "'logs'",
        "~/logs",
        "${HOME}/logs",
        "$HOME/logs",
        "%TEMP%/logs",
        "logs # fast disk",
        "logs // fast disk",
        "D:\\tegula\\logs",
        "D:\tegulalogs"
      })
  void aMisspeltLogDirectoryIsRefusedUnlessItExists(String typed) throws IOException {
    String option = "log.directory=" + folder + "/" + typed;
    Run refused = Run.of("put", store(), "k", "v", "-o", option);
    assertThat(refused.exitCode()).isEqualTo(2);
    assertThat(refused.err()).contains("log.directory would create a directory named");
    assertThat(folder).isEmptyDirectory();

    Run.of("put", store(), "k", "v").output();
    Run.of("compact", store()).output();
    assertThat(Run.of("put", store(), "k", "v", "-o", option).exitCode()).isEqualTo(2);

    Files.createDirectories(Path.of(folder + "/" + typed));
    Run.of("put", store(), "k", "v", "-o", option).output();
    Run.of("put", store(), "k", "w", "-o", option).output();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2090-01-01T01:00:00+0100",
        "2090-01-01 00:00:00+00",
        "2089-12-31 23:00:00.000-01",
        "2090-01-01T05:30:00+05:30",
        "2090-01-01T00:00:00Z"
      })
  void importTakesShortOffsetsAndUrlSafeBase64(String time) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("in"),
            "{\"key\":\"k\",\"value_base64\":\"-_8\",\"expires\":\"" + time + "\"}");
    Run.of("import", store(), file).output();
    assertThat(Run.of("export", store()).output())
        .isEqualTo(
            "{\"key\":\"k\",\"value_base64\":\"+/8=\",\"expires\":\"2090-01-01T00:00:00Z\"}\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"00ff5c78", "5c783431", "c3a90a", "c285", "5c5c"})
  void aKeyThatScanPrintsCanBeGivenBack(String hex) {
    Run.of("put", store(), "--hex", hex, hex).output();
    String printed = Run.of("scan", store(), "--keys").output().strip();
    assertThat(Run.of("get", store(), "--escaped", printed).output()).isEqualTo(printed + "\n");
    assertThat(Run.of("get", store(), "--escaped", "a\\n").exitCode()).isEqualTo(2);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aClosedPipeEndsAScanQuietlyButAFullDiskDoesNot() throws Exception {
    try (Store store = Store.open(store())) {
      IntStream.range(0, 5000).forEach(n -> store.put(Data.key(n), new byte[100]));
    }
    ProcessBuilder scan =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            Tegula.class.getName(),
            "scan",
            store().toString());
    Process piped = scan.start();
    piped.getInputStream().close();
    assertThat(piped.getErrorStream()).isEmpty();
    assertThat(piped.waitFor()).isZero();
    scan.command().set(scan.command().indexOf("scan"), "export");
    Process export = scan.start();
    export.getInputStream().close();
    assertThat(export.waitFor()).isEqualTo(141);
    assertThat(scan.redirectOutput(new File("/dev/full")).start().waitFor()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "updateProportion, updateproportion",
    "READPROPORTION, readproportion",
    "readpropotion, readproportion",
    "record_count, recordcount",
    "Workload, workload",
    "Tegula.strategy, tegula.strategy"
  })
  void aPropertyThatYcsbWouldIgnoreIsRefused(String typed, String meant) throws IOException {
    Path file = Files.writeString(folder.resolve("mix"), "# mine\n" + typed + "=1\n");
    assertThat(Run.of("ycsb", "-P", file).err())
        .contains("line 2", "Did you mean '" + meant + "'?");
    assertThat(Run.of("ycsb", "-p", typed + "=1").exitCode()).isEqualTo(2);
  }

  @Test
  void aWorkloadFileFromBeforeTheRenamingRuns() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("old"),
            "workload=com.yahoo.ycsb.workloads.CoreWorkload\nreadproportion=1\nupdateproportion=0\nredis.fieldlength=1\ndb.url=x\n");
    List<Object> arguments =
        new ArrayList<>(List.of("ycsb", "-P", file, "--records", 10, "--operations", 10));
    arguments.addAll(Run.BRIEF_JVMS);
    assertThat(Run.of(arguments.toArray()).output()).contains("old");
  }

  @ParameterizedTest
  @ValueSource(strings = {"create.if.missing=true", "cache.size=1G", "compression=snappy"})
  void nothingFarOffIsSuggested(String option) {
    Run run = Run.of("put", store(), "k", "v", "-o", option);
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).doesNotContain("Did you mean");
  }
}
