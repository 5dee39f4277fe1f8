package dev.tegula.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on one store, on a directory and on emulated zones. */
class StoreCommandsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"directory", "emulated-zones"})
  void putsGetsAndDeletes(String storage) throws IOException {
    Path store = folder.resolve("my store");
    String key = "@" + Files.writeString(folder.resolve("file"), "not the key");
    assertThat(Run.of("put", store, key, "grüße \"x\"", "-o", "storage=" + storage))
        .isEqualTo(new Run(0, "", ""));
    assertThat(Run.of("put", store, "--", "-k", "").exitCode()).isZero();
    assertThat(Run.of("put", store, "--hex", "00ff", "C3A9").exitCode()).isZero();
    assertThat(Run.of("get", store, key).out()).isEqualTo("grüße \"x\"\n");
    assertThat(Run.of("get", store, "--", "-k").out()).isEqualTo("\n");
    assertThat(Run.of("get", store, "--hex", "00FF").out()).isEqualTo("c3a9\n");
    assertThat(Run.of("delete", store, key).exitCode()).isZero();
    assertThat(Run.of("get", store, key).exitCode()).isEqualTo(4);
  }

  @Test
  void aMistakeMakesNoStore() {
    Path missing = folder.resolve("missing");
    for (Path path : List.of(missing, folder)) {
      assertThat(Run.of("get", path, "k").err()).contains("no store at " + path);
      assertThat(Run.of("delete", path, "k").exitCode()).isOne();
      assertThat(Run.of("zones", path).exitCode()).isOne();
      assertThat(Run.of("format", path, "--yes").exitCode()).isOne();
    }
    assertThat(Run.of("put", missing, "--hex", "0g", "00").err()).contains("hexadecimal");
    assertThat(Run.of("put", missing, "\uFFFD", "v").err()).contains("locale");
    assertThat(Run.of("put", missing, "k", "v", "-o", "storag=x").err()).contains("storage");
    assertThat(Run.of("put", "", "k", "v").exitCode()).isEqualTo(2);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void mapsZones() {
    Run.of(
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
    assertThat(Run.of("zones", folder).out())
        .containsPattern("0-1 +journal")
        .containsPattern("writing +L0 +\\[#\\.{31}] +0%")
        .containsPattern("-15 +empty")
        .contains("16 zones of 1,048,576 bytes");
  }

  @Test
  void saysWhenThereAreNoZones() {
    Run.of("put", folder, "k", "v");
    assertThat(Run.of("zones", folder).out()).contains("has no zones");
  }

  @Test
  void formatErasesOnlyWhenToldAndNotWhileInUse() {
    Run.of("put", folder, "k", "v", "-o", "storage=emulated-zones");
    Run asked = Run.of("format", folder);
    assertThat(asked.out()).contains("a Tegula store of 2 files");
    assertThat(asked.err()).contains("--yes");
    try (Store store = Store.open(folder)) {
      assertThat(Run.of("format", folder, "--yes").err()).contains("already open");
      assertThat(store.get("k".getBytes(UTF_8))).asString(UTF_8).isEqualTo("v");
    }
    assertThat(Run.of("format", folder, "--yes").exitCode()).isZero();
    assertThat(Run.of("get", folder, "k").err()).contains("no store");
  }

  @Test
  void formatErasesTheLogThatIsBesideEmulatedZones() throws IOException {
    Run.of("put", folder.resolve("first"), "old", "v", "-o", "strategy=gear").output();
    Path moved = Files.move(folder.resolve("first"), folder.resolve("moved"));
    Run.of("format", Files.createSymbolicLink(folder.resolve("link"), moved), "--yes").output();
    Run.of("put", moved, "new", "v", "-o", "strategy=gear").output();

    assertThat(Run.of("scan", moved, "--keys").output()).isEqualTo("new\n");
  }

  @Test
  void formatLeavesTheLogOfAnotherStore() {
    Path zones = folder.resolve("zones");
    String log = "log.directory=" + zones.resolve("log");
    Run.of("put", zones, "k", "v", "-o", "storage=emulated-zones").output();
    Run.of("put", folder.resolve("other"), "k", "v", "-o", log).output();
    Run.of("format", zones, "--yes").output();

    assertThat(Run.of("get", folder.resolve("other"), "k").output()).isEqualTo("v\n");
    assertThat(Run.of("put", zones, "k", "v", "-o", log).err())
        .contains("the log of another store");
  }

  @Test
  void formatRefusesToSeemToReshapeZones() {
    Run.of("put", folder, "k", "v", "-o", "storage=emulated-zones").output();

    assertThat(Run.of("format", folder, "--yes", "-o", "zone.count=32").err())
        .contains("cannot become 32");
    assertThat(Run.of("get", folder, "k").output()).isEqualTo("v\n");
  }
}
