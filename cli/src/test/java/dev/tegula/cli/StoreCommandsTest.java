package dev.tegula.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on one store, on a directory and on emulated zones. */
class StoreCommandsTest {
  @TempDir Path folder;

  private record Outcome(int exitCode, String out, String err) {}

  private static Outcome run(Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    StringWriter err = new StringWriter();
    PrintStream real = System.out;
    System.setOut(new PrintStream(out, true, UTF_8));
    try {
      int exitCode =
          Tegula.commandLine()
              .setErr(new PrintWriter(err))
              .execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
      return new Outcome(
          exitCode, out.toString(UTF_8).replace(System.lineSeparator(), "\n"), err.toString());
    } finally {
      System.setOut(real);
    }
  }

  @ParameterizedTest
  @CsvSource({"directory", "emulated-zones"})
  void putsGetsAndDeletes(String storage) throws IOException {
    Path store = folder.resolve("my store");
    String key = "@" + Files.writeString(folder.resolve("file"), "not the key");
    assertThat(run("put", store, key, "grüße \"x\"", "-o", "storage=" + storage))
        .isEqualTo(new Outcome(0, "", ""));
    assertThat(run("put", store, "--", "-k", "").exitCode()).isZero();
    assertThat(run("put", store, "--hex", "00ff", "C3A9").exitCode()).isZero();
    assertThat(run("get", store, key).out()).isEqualTo("grüße \"x\"\n");
    assertThat(run("get", store, "--", "-k").out()).isEqualTo("\n");
    assertThat(run("get", store, "--hex", "00FF").out()).isEqualTo("c3a9\n");
    assertThat(run("delete", store, key).exitCode()).isZero();
    assertThat(run("get", store, key).exitCode()).isOne();
  }

  @Test
  void aMistakeMakesNoStore() {
    Path missing = folder.resolve("missing");
    for (Path path : List.of(missing, folder)) {
      assertThat(run("get", path, "k").err()).contains("no store at " + path);
      assertThat(run("delete", path, "k").exitCode()).isOne();
      assertThat(run("zones", path).exitCode()).isOne();
      assertThat(run("format", path, "--yes").exitCode()).isOne();
    }
    assertThat(run("put", missing, "--hex", "0g", "00").err()).contains("hexadecimal");
    assertThat(run("put", missing, "\uFFFD", "v").err()).contains("locale");
    assertThat(run("put", missing, "k", "v", "-o", "storag=x").err()).contains("storage");
    assertThat(run("put", "", "k", "v").exitCode()).isEqualTo(2);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void mapsZones() {
    run(
        "put",
        folder,
        "k",
        "v",
        "-o",
        "storage=emulated-zones",
        "-o",
        "zone.size=1M",
        "-o",
        "zone.count=16");
    assertThat(run("zones", folder).out())
        .containsPattern("0-1 +journal")
        .containsPattern("writing +L0 +\\[#\\.{31}] +0%")
        .containsPattern("-15 +empty")
        .contains("16 zones of 1,048,576 bytes");
  }

  @Test
  void saysWhenThereAreNoZones() {
    run("put", folder, "k", "v");
    assertThat(run("zones", folder).out()).contains("has no zones");
  }

  @Test
  void formatErasesOnlyWhenToldAndNotWhileInUse() {
    run("put", folder, "k", "v", "-o", "storage=emulated-zones");
    Outcome asked = run("format", folder);
    assertThat(asked.out()).contains("a Tegula store of 2 files");
    assertThat(asked.err()).contains("--yes");
    try (Store store = Store.open(folder)) {
      assertThat(run("format", folder, "--yes").err()).contains("already open");
      assertThat(store.get("k".getBytes(UTF_8))).asString(UTF_8).isEqualTo("v");
    }
    assertThat(run("format", folder, "--yes").exitCode()).isZero();
    assertThat(run("get", folder, "k").err()).contains("no value");
  }
}
