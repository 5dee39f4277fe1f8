package dev.tegula.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that read, copy and mend whole stores. */
class DataCommandsTest {
  private static final Instant LATER = Instant.parse("2999-01-01T00:00:00.123Z");

  @TempDir Path folder;
  private Path store;

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @BeforeEach
  void fill() {
    store = folder.resolve("my store");
    try (Store open = Store.open(store)) {
      open.put(bytes("a"), bytes("grüße\t\\ \u001B[2J\r\n"));
      open.put(bytes("b"), new byte[] {0, (byte) 0xFF});
      open.put(new byte[0], bytes("\u0085\uFEFF"));
      open.write(new WriteBatch().put(bytes("c"), new byte[0], LATER));
    }
  }

  private static List<Path> files(Path directory, String suffix) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  private static void flip(Path file, int offset) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[offset] ^= 1;
    Files.write(file, bytes);
  }

  private static List<String> exported(Path path) {
    return Run.of("export", path, "--base64").output().lines().sorted().toList();
  }

  @Test
  void scanShowsRangesWithNoRawControlBytes() {
    assertThat(Run.of("scan", store, "--from", "a", "--to", "c").output())
        .isEqualTo("a\tgrüße\\x09\\\\ \\x1b[2J\\x0d\\x0a\nb\t\\x00\\xff\n");
    assertThat(Run.of("scan", store, "--reverse", "--keys", "--limit", "2").output())
        .isEqualTo("c\nb\n");
    assertThat(Run.of("scan", store, "--hex", "--prefix", "62").output()).isEqualTo("62\t00ff\n");
    assertThat(Run.of("scan", store, "--from", "z", "--to", "a").exitCode()).isEqualTo(2);
    assertThat(Run.of("scan", folder.resolve("\u001B[2J")).err())
        .contains("\\x1b")
        .doesNotContain("\u001B");
  }

  @Test
  void statsDrawsTheLevels() {
    assertThat(Run.of("stats", store).output()).containsPattern("0 +1 +4 +\\d+ B +#{40}");
    JsonObject json =
        JsonParser.parseString(Run.of("stats", store, "--json").output()).getAsJsonObject();
    assertThat(json.getAsJsonArray("levels").get(0).getAsJsonObject().get("entries").getAsInt())
        .isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scan",
        "stats",
        "verify",
        "compact",
        "export",
        "checkpoint",
        "convert",
        "salvage"
      })
  void aMistypedPathMakesNoStore(String command) {
    Path missing = folder.resolve("missing");
    Path target = folder.resolve("target");
    Run run =
        List.of("checkpoint", "convert", "salvage").contains(command)
            ? Run.of(command, missing, target)
            : Run.of(command, missing);
    assertThat(run.exitCode()).isOne();
    assertThat(run.err()).contains("no store at " + missing);
    assertThat(List.of(missing, target)).noneMatch(Files::exists);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16"})
  void anExportImportsExactlyHoweverItWasSavedSince(String charset) throws IOException {
    String text = Run.of("export", store).output();
    assertThat(text)
        .contains(
            "{\"key\":\"c\",\"value\":\"\",\"expires\":\"" + LATER + "\"}",
            "\"value_base64\":\"AP8=\"")
        .doesNotContain("\u001B", "\u0085");
    Path file =
        Files.writeString(
            folder.resolve("saved"),
            "\uFEFF" + text.replace("\n", " \r\n\r\n\t"),
            Charset.forName(charset));

    assertThat(Run.of("import", folder.resolve("new"), file, "-o", "strategy=lsm-trie").output())
        .contains("4 entries");
    assertThat(exported(folder.resolve("new"))).isEqualTo(exported(store));
    assertThat(Run.of("export", store, file).err()).contains("a file is in the way");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"key":"k"}                                | needs one of "value"
      {"key":"k","value":5}                      | must be a string
      {"key":"k","valeu":"v"}                    | no field "valeu"
      {"key":"k","value_base64":"!"}             | not base64
      {"key":"k","value":"v","expires":"soon"}   | must be a time
      {"key":"k","value":"é"}                    | UTF-8
      {"key":"k","value":"v"},                   | not one JSON object
      key,value                                  | not one JSON object
      """)
  void aBadLineIsNamed(String line, String cause) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("bad"), "{\"key\":\"first\",\"value\":\"1\"}\n\n" + line, ISO_8859_1);
    Run run = Run.of("import", store, file);
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("line 3", cause, "before it: 1");
    assertThat(Run.of("get", store, "first").output()).isEqualTo("1\n");
  }

  @Test
  void anOptionsFileWorksAsSavedOrItsLineIsNamed() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("options"),
            "\uFEFF# Mine\r\n\r\n strategy = LWC \r\ncompression=\\\r\n  Zstd\r\n");
    Run.of("convert", store, folder.resolve("new"), "--options", file).output();
    assertThat(Run.of("stats", folder.resolve("new"), "--json").output())
        .contains("\"lwc\"", "\"zstd\"");
    Files.writeString(file, "memtable.sise=1M", StandardOpenOption.APPEND);
    assertThat(Run.of("stats", store, "--options", file).err()).contains("line 6", "memtable.size");
  }

  @Test
  void copiesHoldTheSameEntriesAndOverwriteNothing() {
    Run.of("checkpoint", store, folder.resolve("checkpoint")).output();
    Run.of("convert", store, folder.resolve("zoned"), "-o", "strategy=gear").output();
    Run.of("checkpoint", folder.resolve("zoned"), folder.resolve("zoned too")).output();
    Run.of("salvage", folder.resolve("zoned"), folder.resolve("saved")).output();
    for (String name : List.of("checkpoint", "zoned", "zoned too", "saved")) {
      assertThat(Run.of("convert", store, folder.resolve(name)).exitCode()).isOne();
      assertThat(Run.of("checkpoint", store, folder.resolve(name)).exitCode()).isOne();
      assertThat(Run.of("compact", folder.resolve(name)).output()).startsWith("Compacted");
      assertThat(Run.of("verify", folder.resolve(name)).output()).startsWith("No damage");
      assertThat(exported(folder.resolve(name))).isEqualTo(exported(store));
    }
  }

  /**
   * Returns a store of a thousand keys, a tenth of them deleted since, and half with large values.
   */
  private Path larger(String strategy) {
    Path path = folder.resolve("larger");
    try (Store open =
        Store.open(path, Options.builder().strategy(strategy).valuesThreshold(200).build())) {
      IntStream.range(0, 1000)
          .forEach(n -> open.put(bytes("key" + n), new byte[n % 2 == 0 ? 100 : 300]));
      open.flush();
      IntStream.range(0, 100).forEach(n -> open.delete(bytes("key" + n)));
    }
    return path;
  }

  @ParameterizedTest
  @ValueSource(strings = {"leveled", "lsm-trie"})
  void salvageSavesAllButADamagedBlock(String strategy) throws IOException {
    Path damaged = larger(strategy);
    List<String> before = exported(damaged);
    Path table = files(damaged, ".table").get(0);
    flip(table, 30_000);

    Run verify = Run.of("verify", damaged);
    assertThat(verify.exitCode()).isEqualTo(3);
    assertThat(verify.err()).contains(table.getFileName().toString(), "salvage");

    Run salvage = Run.of("salvage", damaged, folder.resolve("saved"));
    assertThat(salvage.exitCode()).isEqualTo(3);
    assertThat(salvage.out()).contains(table.getFileName().toString(), "offset");
    assertThat(exported(folder.resolve("saved"))).isSubsetOf(before).hasSizeBetween(820, 899);
  }

  @ParameterizedTest
  @ValueSource(strings = {"leveled", "lsm-trie"})
  void salvageNeedsNoManifest(String strategy) throws IOException {
    Path damaged = larger(strategy);
    List<String> before = exported(damaged);
    Files.delete(files(damaged, ".manifest").get(0));

    assertThat(Run.of("salvage", damaged, folder.resolve("saved")).out())
        .contains("The manifest", "Saved 900 keys");
    assertThat(exported(folder.resolve("saved"))).isEqualTo(before);
  }

  /**
   * Returns a copy of a store as a kill would leave it, with two writes in each of two segments of
   * its log.
   */
  private Path killed() throws IOException {
    Path copy = Files.createDirectory(folder.resolve("killed"));
    try (Store open = Store.open(store)) {
      for (int segment = 0; segment < 2; segment++) {
        open.write(
            new WriteBatch().put(bytes("k"), bytes("v" + segment)).delete(bytes("a")),
            Durability.SYNC);
        for (Path file : files(store, segment == 0 ? "" : ".log")) {
          Files.copy(file, copy.resolve(file.getFileName()));
        }
        open.flush();
      }
    }
    return copy;
  }

  @Test
  void salvageReportsAGapInTheLog() throws IOException {
    Path damaged = killed();
    Files.delete(files(damaged, ".log").get(0));

    Run run = Run.of("salvage", damaged, folder.resolve("saved"));
    assertThat(run.exitCode()).isEqualTo(3);
    assertThat(run.out()).contains("Writes 5 to 6 are missing");
    assertThat(Run.of("get", folder.resolve("saved"), "k").output()).isEqualTo("v1\n");
  }

  @Test
  void salvageReportsALogDirectoryThatIsGone() throws IOException {
    Run.of("put", folder.resolve("other"), "k", "v", "-o", "log.directory=" + folder.resolve("log"))
        .output();
    Files.move(folder.resolve("log"), folder.resolve("moved"));

    assertThat(Run.of("salvage", folder.resolve("other"), folder.resolve("saved")).out())
        .contains("The log is not in");
    assertThat(
            Run.of(
                    "salvage",
                    folder.resolve("other"),
                    folder.resolve("whole"),
                    "--source",
                    "log.directory=" + folder.resolve("moved"))
                .output())
        .isEqualTo("Saved 1 key.\n");
    assertThat(
            Run.of(
                    "salvage",
                    folder.resolve("other"),
                    folder.resolve("blank"),
                    "--source",
                    "log.directory=")
                .out())
        .contains("The log is not in");
  }

  @Test
  void salvageNamesAKeyWhoseValueIsLost() throws IOException {
    Path damaged = larger("leveled");
    Path values = files(damaged, ".values").get(0);
    flip(values, Files.readString(values, ISO_8859_1).indexOf("key999") + 100);

    assertThat(Run.of("salvage", damaged, folder.resolve("saved")).out())
        .contains(HexFormat.of().formatHex(bytes("key999")), "Saved 899 keys");
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoint", "convert", "salvage"})
  void aStoreIsNotCopiedOntoItself(String command) {
    Run.of("put", folder.resolve("other"), "k", "v").output();

    Run run = Run.of(command, folder.resolve("other"), folder.resolve("other/."));

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("TARGET is STORE itself");
  }
}
