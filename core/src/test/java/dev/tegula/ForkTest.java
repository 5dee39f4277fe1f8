package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.internal.io.FileNames;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies of a store that go separate ways, and whose files are then mixed up. */
@ExtendWith(NoLeaks.class)
class ForkTest {
  @TempDir Path folder;
  private Path one;
  private Path other;

  /** Leaves both forks as a kill would, with writes in tables, blob files and the log. */
  private void fork(String threshold) throws IOException {
    Path origin = folder.resolve("origin");
    Options options = Options.from(Map.of("values.threshold", threshold));
    Store.open(origin, options).close();
    one = write(Folders.copy(origin, folder.resolve("first")), 1);
    other = write(Folders.copy(origin, folder.resolve("second")), 2);
  }

  private Path write(Path path, int seed) throws IOException {
    try (Store store = Store.open(path)) {
      store.write(new WriteBatch().put(key(1), value(seed, 100)).put(new byte[500], key(0)));
      store.flush();
      store.put(key(2), value(seed, 100));
      store.sync();
      return Folders.copy(path, folder.resolve("fork" + seed));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "50"})
  void copyingByNameLeavesAForkAsItWas(String threshold) throws IOException {
    fork(threshold);
    for (Path file : Folders.files(one, "")) {
      if (FileNames.isNumbered(file.getFileName().toString())) {
        Files.copy(file, other.resolve(file.getFileName()));
      }
    }
    try (Store store = Store.open(other)) {
      store.verify();
      assertThat(store.getAll(List.of(key(1), key(2))))
          .containsExactly(value(2, 100), value(2, 100));
    }
    assertThat(Folders.files(other, ".table")).hasSize(2);
    assertThat(Folders.files(other, ""))
        .map(Path::getFileName)
        .doesNotContain(Folders.files(one, ".log").get(0).getFileName());
  }

  @ParameterizedTest
  @CsvSource({"off, .table", "50, .values"})
  void aFileOfAnotherForkIsReportedUnderAnyName(String threshold, String kind) throws IOException {
    fork(threshold);
    Path victim = Folders.files(other, kind).get(0);
    Files.copy(Folders.files(one, kind).get(0), victim, StandardCopyOption.REPLACE_EXISTING);
    try (Store store = Store.open(other, Options.builder().readOnly(true).build())) {
      assertThatThrownBy(() -> store.get(key(1)))
          .isInstanceOf(CorruptionException.class)
          .hasMessageContainingAll(victim.getFileName().toString(), "another");
      assertThatThrownBy(store::verify).isInstanceOf(CorruptionException.class);
    }
  }

  @Test
  void anOlderCopyDoesNotDeleteALaterOnesLogDirectory() throws IOException {
    Path logs = folder.resolve("logs");
    Store.open(folder.resolve("store"), Options.builder().logDirectory(logs).build()).close();
    Path older = Folders.copy(folder.resolve("store"), folder.resolve("older"));
    Path laterLogs;
    try (Store store = Store.open(folder.resolve("store"))) {
      store.put(key(1), key(1));
      laterLogs = Folders.copy(logs, folder.resolve("later"));
    }
    assertThatThrownBy(() -> Store.open(older, Options.builder().logDirectory(laterLogs).build()))
        .hasMessageContaining("written by another copy");
    assertThat(Folders.files(laterLogs, ".log")).hasSize(1);
  }

  @Test
  void theManifestForgetsWritersWhoseFilesAreGone() throws IOException {
    for (int i = 0; i < 20; i++) {
      try (Store store = Store.open(folder)) {
        store.put(key(1), key(i));
        store.compact();
        assertThat(Stores.names(store).fileWriters()).hasSizeLessThanOrEqualTo(2);
        assertThat(Stores.names(store).segmentWriters()).hasSize(1);
      }
    }
  }
}
