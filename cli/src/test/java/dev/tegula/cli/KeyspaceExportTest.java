package dev.tegula.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.tegula.Codec;
import dev.tegula.Merger;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.TypedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Export and import of named keyspaces. */
class KeyspaceExportTest {
  private static final String PLAIN = "{\"key\":\"k\",\"value\":\"plain\"}\n";

  @TempDir Path folder;
  private Path store;
  private Path target;

  @BeforeEach
  void fill() {
    store = folder.resolve("store");
    target = folder.resolve("target");
    Run.of("put", store, "k", "plain").output();
    Run.of("put", store, "k", "ordered", "--keyspace=orders", "-ostrategy=lwc", "-ocompression=lz4")
        .output();
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("file"), text);
  }

  private static String export(Path path, String keyspace) {
    return Run.of("export", path, "--keyspace", keyspace).output();
  }

  @Test
  void namesOptionsAndEmptyKeyspacesSurvive() throws IOException {
    try (Store open = Store.open(store)) {
      open.keyspace(" \0\"\\\r\n\u0085\u2028é", Options.builder().strategy("lsm-trie").build());
      for (int n = 0; n < 3000; n++) {
        open.keyspace("many " + n % 3).put(new byte[] {(byte) (n >> 8), (byte) n}, new byte[9]);
      }
    }
    String all = Run.of("export", store).output();

    assertThat(Run.of("import", target, file(all)))
        .isEqualTo(new Run(0, "Imported 3,002 entries.\n", ""));
    assertThat(Run.of("export", target).output()).isEqualTo(all).contains("lsm-trie", "lz4");
    assertThat(Run.of("import", target, file(all)).err()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void operandsAreExportedAsValuesAndTheMergerWithThem(boolean inJava) throws IOException {
    Options.Builder options = Options.builder().set("merger", "append");
    if (inJava) {
      options.merger(Merger.of("join", Bytes::concat));
    }
    try (Store open = Store.open(store)) {
      TypedStore<String, String> lists =
          open.keyspace("lists", options.build()).typed(Codec.strings(), Codec.strings());
      lists.merge("k", "a");
      lists.merge("k", "b");
      open.flush();
      lists.merge("k", "c");
    }
    if (inJava) {
      assertThat(Run.of("export", store, folder.resolve("all")).err())
          .contains("java:join", "compact()");
      assertThat(folder.resolve("all")).doesNotExist();
      try (Store open = Store.open(store)) {
        open.keyspace("lists", options.build()).compact();
      }
    }
    Run.of("import", target, file(export(store, "lists"))).output();
    assertThat(export(target, "lists"))
        .contains("\"value\":\"abc\"", inJava ? "java:join" : "append");
  }

  @Test
  void theDefaultKeyspaceIsNeitherDeclaredNorNamed() {
    assertThat(export(store, "")).isEqualTo(PLAIN);
    assertThat(export(store, "orders"))
        .hasLineCount(2)
        .startsWith("{\"keyspace\":\"orders\",\"options\":{")
        .contains("\"compression\":\"lz4\"")
        .endsWith("{\"keyspace\":\"orders\",\"key\":\"k\",\"value\":\"ordered\"}\n");
  }

  @Test
  void oneKeyspaceImportsUnderAnyName() throws IOException {
    String orders = export(store, "orders");
    Run.of("import", target, file(orders), "--keyspace", "sales").output();
    assertThat(Run.of("export", target).output()).isEqualTo(orders.replace("orders", "sales"));

    Run.of("import", target, file(orders)).output();
    assertThat(export(target, "orders")).isEqualTo(orders);
    Run.of("import", target, file(orders), "--keyspace", "").output();
    assertThat(export(target, "")).isEqualTo(PLAIN.replace("plain", "ordered"));
    Run.of("import", target, file(PLAIN), "--keyspace", "old").output();
    assertThat(Run.of("get", target, "k", "--keyspace", "old").output()).isEqualTo("plain\n");
    Run.of("import", target, file(""), "--keyspace", "none").output();
    assertThat(export(target, "none")).hasLineCount(1);
  }

  @Test
  void keyspacesAreNotMerged() throws IOException {
    Run run = Run.of("import", target, file(Run.of("export", store).output()), "--keyspace", "x");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("line 2", "merge the keyspaces 'orders' and (default)");
    assertThat(target).doesNotExist();
  }

  @Test
  void declaredOptionsYieldToTheCommandAndToAKeyspaceThatExists() throws IOException {
    Path orders = file(export(store, "orders"));
    Run.of("import", target, orders, "--keyspace", "orders", "-o", "strategy=wisckey").output();
    String imported = export(target, "orders");
    assertThat(imported).contains("wisckey", "lz4").doesNotContain("lwc");

    assertThat(Run.of("import", target, orders).err()).contains("'orders' exists, and keeps");
    assertThat(export(target, "orders")).isEqualTo(imported);
  }

  @Test
  void aStrategyThatNeedsZonesIsKeptOnlyOnZones() throws IOException {
    Path file =
        file("{\"keyspace\":\"z\",\"options\":{\"strategy\":\"gear\",\"compression\":\"lz4\"}}");
    assertThat(Run.of("import", target, file).err()).contains("'z'", "gear needs zones");
    assertThat(export(target, "z")).contains("lz4").doesNotContain("gear");

    Run.of("import", folder.resolve("zoned"), file, "-o", "storage=emulated-zones").output();
    assertThat(export(folder.resolve("zoned"), "z")).contains("lz4", "gear");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"keyspace":"x"}                                    | needs one of "key"
      {"keyspace":5,"key":"k","value":"v"}                | must be a string
      {"options":{}}                                      | needs a name
      {"keyspace":"","options":{}}                        | needs a name
      {"keyspace":"x","options":{},"key":"k","value":"v"} | no other field
      {"keyspace":"x","options":"lz4"}                    | must be an object
      {"keyspace":"x","options":{"strategy":"thatched"}}  | thatched
      {"keyspace":"x","options":{"log.directory":"log"}}  | whole store
      """)
  void aBadLineCreatesNothing(String line, String cause) throws IOException {
    Run run = Run.of("import", target, file(line));
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("line 1", cause);
    assertThat(target).doesNotExist();

    assertThat(Run.of("import", target, file(PLAIN + line)).err()).contains("before it: 1");
    assertThat(Run.of("export", target).output()).isEqualTo(PLAIN);
  }
}
