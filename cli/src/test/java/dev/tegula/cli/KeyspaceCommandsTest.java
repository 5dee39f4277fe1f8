package dev.tegula.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tegula.Keyspace;
import dev.tegula.Merger;
import dev.tegula.Options;
import dev.tegula.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands on a store that has named keyspaces. */
class KeyspaceCommandsTest {
  @TempDir Path folder;
  private Path store;
  private Path target;

  @BeforeEach
  void fill() {
    store = folder.resolve("store");
    target = folder.resolve("target");
    try (Store open = Store.open(store)) {
      open.put(bytes("k"), bytes("plain"));
      open.keyspace("orders", Options.builder().strategy("lwc").build())
          .put(bytes("k"), bytes("ordered"));
      open.keyspace("empty", Options.builder().strategy("lsm-trie").build());
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** Runs words, among which STORE and TARGET stand for those paths, and '' for an empty one. */
  private Run run(String words) {
    Map<String, Object> meant = Map.of("STORE", store, "TARGET", target, "''", "");
    return Run.of(
        Splitter.on(' ').splitToStream(words).map(w -> meant.getOrDefault(w, w)).toArray());
  }

  private JsonObject json(String words) {
    return JsonParser.parseString(run(words + " --json").output()).getAsJsonObject();
  }

  private String option(String words, String key) {
    return json("stats " + words).getAsJsonObject("options").get(key).getAsString();
  }

  private Map<Path, String> files() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        contents.put(file, Files.isDirectory(file) ? "" : Files.readString(file, ISO_8859_1));
      }
    }
    return contents;
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void salvageKeepsOperands(boolean inJava, boolean losesManifest) throws IOException {
    Options.Builder options = Options.builder().set("merger", "append").valuesThreshold(4);
    if (inJava) {
      options.merger(Merger.of("join", Bytes::concat));
    }
    try (Store open = Store.open(store)) {
      Keyspace lists = open.keyspace("lists", options.build());
      for (String part : List.of("old", "separated", "a", "b")) {
        if (part.length() > 1) {
          lists.put(bytes("k"), bytes(part));
        } else {
          lists.merge(bytes("k"), bytes(part));
          lists.merge(bytes("new"), bytes(part));
        }
        open.flush();
      }
    }
    if (losesManifest) {
      Files.delete(store.resolve("tegula.manifest"));
    }
    run("salvage STORE TARGET");
    try (Store open = Store.open(target)) {
      Keyspace lists = inJava ? open.keyspace("lists", options.build()) : open.keyspace("lists");
      assertThat(lists.get(bytes("k"))).isEqualTo(bytes("separatedab"));
      assertThat(lists.get(bytes("new"))).isEqualTo(bytes("ab"));
    }
  }

  @Test
  void aKeyIsOfOneKeyspace() {
    run("put STORE k fresh --keyspace new").output();
    run("delete STORE k --keyspace orders").output();

    assertThat(run("get STORE k").output()).isEqualTo("plain\n");
    assertThat(run("get STORE k --keyspace ''").output()).isEqualTo("plain\n");
    assertThat(run("get STORE k --keyspace orders").exitCode()).isEqualTo(4);
    assertThat(run("scan STORE --keyspace new").output()).isEqualTo("k\tfresh\n");
    assertThat(run("scan STORE --keyspace empty --reverse").err()).contains("keyspace keeps no");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get STORE k",
        "delete STORE k",
        "scan STORE",
        "stats STORE",
        "verify STORE",
        "compact STORE",
        "drop STORE --yes",
        "export STORE TARGET",
        "convert STORE TARGET",
        "salvage STORE TARGET",
        "checkpoint STORE TARGET"
      })
  void anUnknownNameChangesNothing(String command) throws IOException {
    Map<Path, String> before = files();
    Run run = run(command + " --keyspace ordres");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("'ordres'");
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aBadNameOrOptionMakesNoStore() throws IOException {
    Files.createFile(folder.resolve("nothing"));
    for (List<Object> command :
        List.of(
            List.<Object>of("put", target, "k", "v"),
            List.<Object>of("import", target, folder.resolve("nothing")))) {
      Map.of(
              List.of("é".repeat(128)), "limit of 255",
              List.of("\uFFFD"), "locale",
              List.of("x", "-o", "compression=zip"), "compression",
              List.of("x", "-o", "strategy=gear"), "needs zones")
          .forEach(
              (rest, cause) -> {
                Run run =
                    Run.of(
                        Stream.of(command, List.of("--keyspace"), rest)
                            .flatMap(List::stream)
                            .toArray());
                assertThat(run.exitCode()).isEqualTo(2);
                assertThat(run.err()).contains(cause);
                assertThat(target).doesNotExist();
              });
    }
  }

  @Test
  void optionsGoToTheKeyspaceOrTheStore() {
    run("put TARGET k v --keyspace x -o strategy=gear -o storage=emulated-zones").output();
    run("compact TARGET --keyspace x -o compression=zstd").output();

    assertThat(option("TARGET", "storage")).isEqualTo("emulated-zones");
    assertThat(option("TARGET", "strategy")).isEqualTo(option("STORE", "strategy"));
    assertThat(option("TARGET", "compression")).isEqualTo("none");
    assertThat(option("TARGET --keyspace x", "strategy")).isEqualTo("gear");
    assertThat(option("TARGET --keyspace x", "compression")).isEqualTo("zstd");
  }

  @Test
  void aStrategyChangesOnlyWhenTold() {
    String put = "put STORE k v --keyspace orders -o strategy=wisckey";
    assertThat(run(put).err()).contains("'orders'", "strategy.change");
    assertThat(run("get STORE k --keyspace orders").output()).isEqualTo("ordered\n");
    run(put + " -o strategy.change=true").output();
    assertThat(option("STORE --keyspace orders", "strategy")).isEqualTo("wisckey");
  }

  @Test
  void statsListsTheKeyspaces() {
    assertThat(run("stats STORE").output())
        .containsPattern("\\(default\\) +\\S+ +1 +\\d+ B +0 B\n'empty' +lsm-trie +0 +0 B")
        .containsPattern("'orders' +lwc +1 ");
    assertThat(run("stats STORE --keyspace orders").output()).hasLineCount(2);
    assertThat(json("stats STORE").getAsJsonArray("keyspaces"))
        .hasSize(3)
        .startsWith(json("stats STORE --keyspace ''"))
        .endsWith(json("stats STORE --keyspace orders"));
    run("put TARGET k v").output();
    assertThat(run("stats TARGET").output()).doesNotContain("Keyspace");
  }

  @Test
  void statsShowsTheBacklog() {
    for (int n = 0; n < 4; n++) {
      run("put TARGET k v -o strategy=leveled -o level0.trigger=20").output();
    }
    String stats = "stats TARGET --keyspace ''";
    assertThat(json(stats).get("backlogBytes").getAsLong()).isZero();
    assertThat(json(stats + " -o level0.trigger=2").get("backlogBytes").getAsLong()).isPositive();
  }

  @Test
  void anyNameStaysText() {
    String name = "é\"'\\\n\u001B[2J\u009B\u007F";
    String flag = " --keyspace " + name;
    run("put STORE k v" + flag).output();

    assertThat(json("stats STORE" + flag).get("name").getAsString()).isEqualTo(name);
    for (String shown :
        List.of(
            run("stats STORE").output(),
            run("stats STORE --json").output(),
            run("export STORE").output(),
            run("get STORE k" + flag + "?").err(),
            run("drop STORE --yes" + flag).output())) {
      assertThat(shown).contains("[2J").doesNotContain("\\\n", "\u001B", "\u009B", "\u007F");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoint", "convert", "salvage"})
  void aCopyHasEveryKeyspace(String command) {
    run(command + " STORE TARGET").output();
    assertThat(run("export TARGET").output()).isEqualTo(run("export STORE").output());
  }

  @ParameterizedTest
  @CsvSource({"convert, orders", "salvage, orders", "convert, ''", "salvage, ''"})
  void aCopyOfOneKeyspaceHasItAsTheDefault(String command, String name) {
    String source = "STORE --keyspace " + name;
    run(command + " " + source + " TARGET -o compression=lz4").output();

    assertThat(run("export TARGET").output()).hasLineCount(1);
    assertThat(run("scan TARGET").output()).isEqualTo(run("scan " + source).output());
    assertThat(option("TARGET", "strategy")).isEqualTo(option(source, "strategy"));
    assertThat(option("TARGET", "compression")).isEqualTo("lz4");
  }

  @Test
  void verifyChecksEveryKeyspaceOrOne() throws IOException {
    for (Map.Entry<Path, String> file : files().entrySet()) {
      if (file.getKey().toString().endsWith(".table")) {
        Files.writeString(file.getKey(), file.getValue().replace("ordered", "damaged"), ISO_8859_1);
      }
    }
    assertThat(run("verify STORE").exitCode()).isEqualTo(3);
    assertThat(run("verify STORE --keyspace orders").exitCode()).isEqualTo(3);
    assertThat(run("verify STORE --keyspace ''").output()).startsWith("No damage");
    assertThat(run("verify STORE --keyspace empty").output()).isEqualTo("No damage, in 0 B.\n");
  }

  @Test
  void compactTakesEveryKeyspaceOrOne() {
    run("delete STORE k").output();
    run("delete STORE k --keyspace orders").output();

    assertThat(run("compact STORE --keyspace ''").output()).endsWith("to 0 B.\n");
    assertThat(run("compact STORE").output()).endsWith("to 0 B.\n");
  }

  @Test
  void dropRemovesANamedKeyspaceOnlyWhenTold() {
    assertThat(run("drop STORE --yes").exitCode()).isEqualTo(2);
    assertThat(run("drop STORE --yes --keyspace ''").exitCode()).isEqualTo(2);
    Run asked = run("drop STORE --keyspace orders");
    assertThat(asked.out()).contains("'orders'");
    assertThat(asked.err()).contains("--yes");

    run("drop STORE --keyspace orders --yes").output();
    assertThat(run("export STORE").output()).contains("plain", "empty").doesNotContain("orders");
  }
}
