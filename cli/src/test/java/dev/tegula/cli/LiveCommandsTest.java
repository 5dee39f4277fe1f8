package dev.tegula.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.KeyRange;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that work on a store which a service has open. */
class LiveCommandsTest {
  @TempDir Path folder;
  private Path path;

  @BeforeEach
  void choosePath() {
    path = folder.resolve("my store");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private Store open() {
    return Store.open(path, Options.from(Map.of("log.retention", "1M", "merger", "append")));
  }

  @Test
  void theReadingCommandsSeeUnflushedWrites() {
    try (Store service = open()) {
      service.put(bytes("a"), bytes("1"));
      service.flush();
      service.keyspace("other").put(bytes("b"), bytes("2"));

      assertThat(Run.of("get", path, "b", "--keyspace", "other").output()).isEqualTo("2\n");
      assertThat(Run.of("scan", path).output()).isEqualTo("a\t1\n");
      assertThat(Run.of("stats", path, "--json").output()).contains("\"sequence\": 2");
      assertThat(Run.of("verify", path).output()).contains("No damage");
      String export = Run.of("export", path).output();
      assertThat(export).contains("\"key\":\"b\"");
      Run.of("checkpoint", path, folder.resolve("copy")).output();
      assertThat(Run.of("export", folder.resolve("copy")).output()).isEqualTo(export);
      assertThat(Run.of("put", path, "k", "v").err()).contains("already open");
    }
  }

  @Test
  void onZonesTheRefusalNamesTheProcess() {
    assumeTrue(Files.isDirectory(Path.of("/proc/self/fd")));
    try (Store service =
        Store.open(
            path,
            Options.builder().storage("emulated-zones").zoneSize(1 << 20).zoneCount(64).build())) {
      service.put(bytes("a"), bytes("1"));
      Run refused = Run.of("get", path, "a");
      assertThat(refused.exitCode()).isOne();
      assertThat(refused.err()).contains("on zones", "process " + ProcessHandle.current().pid());
    }
    assertThat(Run.of("get", path, "a").output()).isEqualTo("1\n");
    assertThat(Run.of("watch", path).err()).contains("on zones");
    Run.of("backup", "take", path, folder.resolve("backups")).output();
    Run.of("backup", "restore", folder.resolve("backups"), folder.resolve("restored")).output();
    assertThat(Run.of("get", folder.resolve("restored"), "a").output()).isEqualTo("1\n");
  }

  @Test
  void theRestoreDrill() throws IOException {
    Path backups = folder.resolve("backups");
    assertThat(Run.of("backup", "verify", backups).exitCode()).isOne();
    assertThat(Run.of("backup", "verify", folder).err()).contains("no backups");
    try (Store service = open()) {
      service.put(bytes("a"), bytes("1"));
      assertThat(Run.of("backup", "take", path, backups).output())
          .contains("backup 1, up to sequence number 1.");
      service.put(bytes("a"), bytes("2"));
      Run.of("backup", "take", path, backups, "--rate", "10M").output();
      assertThat(Run.of("backup", "take", path, backups, "--rate", "fast").exitCode()).isEqualTo(2);
      assertThat(Run.of("backup", "take", path, path).err()).contains("holds a store");
    }
    assertThat(Run.of("backup", "list", backups).output()).hasLineCount(3);
    assertThat(Run.of("backup", "verify", backups).output()).contains("No damage");
    Run.of("backup", "restore", backups, folder.resolve("first"), "--id", 1).output();
    assertThat(Run.of("get", folder.resolve("first"), "a").output()).isEqualTo("1\n");
    assertThat(Run.of("backup", "prune", backups, "--keep", 1).output())
        .isEqualTo("Deleted 1 backup.\n");
    assertThat(Run.of("backup", "restore", backups, folder.resolve("gone"), "--id", 1).exitCode())
        .isEqualTo(2);
    Run.of("backup", "restore", backups, folder.resolve("newest")).output();
    assertThat(Run.of("get", folder.resolve("newest"), "a").output()).isEqualTo("2\n");

    Run.of("put", folder.resolve("another"), "k", "v").output();
    Run.of("backup", "take", folder.resolve("another"), backups).output();
    assertThat(Run.of("backup", "restore", backups, folder.resolve("refused")).err())
        .contains("several stores");
    Files.write(backups.resolve("00000003.backup"), new byte[1]);
    assertThat(Run.of("backup", "restore", backups, folder.resolve("refused")).exitCode())
        .isEqualTo(3);
    Files.delete(backups.resolve("00000003.backup"));
    Run.of("backup", "prune", backups, "--keep", 1).output();

    try (Stream<Path> files = Files.list(backups)) {
      Files.write(
          files.filter(file -> file.toString().endsWith(".part")).findFirst().orElseThrow(),
          new byte[1]);
    }
    assertThat(Run.of("backup", "verify", backups).exitCode()).isEqualTo(3);
    assertThat(Run.of("backup", "restore", backups, folder.resolve("refused")).exitCode())
        .isEqualTo(3);
  }

  @Test
  void tailPrintsWholeCommits() {
    try (Store service = open()) {
      Keyspace other = service.keyspace("other\n");
      service.write(
          new WriteBatch()
              .put(bytes("a"), new byte[] {-1}, Instant.parse("2099-01-01T00:00:00Z"))
              .delete(other, bytes("b")));
      service.dropKeyspace("other\n");
      service.merge(bytes("c"), bytes("\"3\""));
      service.deleteRange(KeyRange.between(bytes("x"), bytes("y")));

      List<String> lines =
          """
          {"sequence":2,"changes":[{"op":"put","key":"a","value_base64":"/w==","expires":"2099-01-01T00:00:00Z"},{"keyspace":"other\\n","op":"delete","key":"b"}]}
          {"sequence":3,"changes":[{"keyspace":"other\\n","op":"drop_keyspace"}]}
          {"sequence":4,"changes":[{"op":"merge","key":"c","operand":"\\"3\\""}]}
          {"sequence":5,"changes":[{"op":"delete_range","from":"x","to":"y"}]}
          """
              .lines()
              .toList();
      assertThat(Run.of("tail", path, "--after", 0, "--no-wait").output().lines()).isEqualTo(lines);
      assertThat(Run.of("tail", path, "--after", 0, "--no-wait", "--synced").output().lines())
          .isEqualTo(lines.subList(0, 2));
      assertThat(
              Run.of("tail", path, "--after", 2, "--limit", 1, "--keyspace", "").output().lines())
          .containsExactly(lines.get(2));
      assertThat(Run.of("tail", path, "--no-wait").output()).isEmpty();
      assertThat(Run.of("tail", path, "--after", 99).exitCode()).isOne();
      assertThat(Run.of("tail", path, "--keyspace", "typo").exitCode()).isEqualTo(2);
    }
  }

  @Test
  void watchAndTailSeeWritesAsTheyCome() {
    try (Store service = open()) {
      AtomicBoolean writing = new AtomicBoolean(true);
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                while (writing.get()) {
                  service.put(bytes("a"), bytes("1"));
                  Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
                }
              });
      try {
        assertThat(Run.of("tail", path, "--limit", 3).output()).hasLineCount(3);
        assertThat(Run.of("watch", path, "--count", 4, "--interval", "100ms").output())
            .containsPattern("Writes a second: [1-9]")
            .contains("Compaction backlog: 0 B.", "Level")
            .doesNotContain("\033");
        assertThat(Run.of("watch", path, "--interval", "soon").err()).contains("--interval");
      } finally {
        writing.set(false);
        writer.join();
      }
    }
  }
}
