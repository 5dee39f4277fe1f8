package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.Fields;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordReader;
import dev.tegula.internal.io.RecordWriter;
import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Encoder;
import dev.tegula.internal.version.Manifest;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.testing.Data;
import dev.tegula.testing.Folders;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the formats to a store that was written earlier, and is kept among the test resources. A
 * released format's store is never regenerated: a new version adds one beside it.
 */
class FormatTest {
  private static final int KEYS = 300;

  @TempDir Path folder;

  /** Writes the store to the first folder, and copies it, as if killed, to the second. */
  public static void main(String[] arguments) throws IOException {
    try (Store store = Store.open(Path.of(arguments[0]), Data.tiny("values.threshold", "20"))) {
      IntStream.range(0, KEYS).forEach(i -> store.put(key(i), value(i, 20)));
      store.snapshot();
      store.put(key(KEYS), value(KEYS, 5000));
      IntStream.range(0, KEYS).filter(i -> i % 3 == 0).forEach(i -> store.delete(key(i)));
      store.compact();
      store.put(key(KEYS + 1), value(KEYS + 1, 5000));
      store.flush();
      store.put(key(KEYS + 2), value(KEYS + 2, 5));
      store.flush();
      store.awaitIdle();
      store.write(new WriteBatch().put(key(0), value(0, 5000)).delete(key(1)), Durability.SYNC);
      Folders.copy(Path.of(arguments[0]), Path.of(arguments[1]));
    }
  }

  @BeforeEach
  void copyTheStore() throws IOException, URISyntaxException {
    Folders.copy(Path.of(getClass().getResource("/formats/1").toURI()), folder);
  }

  @Test
  void aStoreOfTheFirstFormatOpensWhole() {
    try (Store store = Store.open(folder)) {
      assertThat(store.get(key(0))).isEqualTo(value(0, 5000));
      for (int i = 1; i < KEYS; i++) {
        assertThat(store.get(key(i))).isEqualTo(i == 1 || i % 3 == 0 ? null : value(i, 20));
      }
      assertThat(Data.entries(store.scanReverse(KeyRange.all()))).hasSize(203);
      assertThat(store.get(key(KEYS + 1))).isEqualTo(value(KEYS + 1, 5000));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"manifest", "log", "table", "values"})
  void aLaterVersionIsRefusedByName(String kind) throws IOException {
    Path file = Iterables.getLast(Folders.files(folder, "." + kind));
    byte[] bytes = Files.readAllBytes(file);
    int stamp =
        kind.equals("table") || kind.equals("values") ? bytes.length - FormatHeader.SIZE : 0;
    Bytes.setInt(bytes, stamp + 8, 7);
    Bytes.setInt(bytes, stamp + 12, Checksum.of(bytes, stamp, 12));
    Files.write(file, bytes);

    assertRefused(kind + " format version 7");
  }

  @ParameterizedTest
  @CsvSource({"strategy, imagined", "keyspaces, 3"})
  void aStoredOptionThatIsUnknownIsRefusedByName(String key, String value) {
    try (Storage storage = new DirectoryStorage(folder);
        Manifest manifest = new Manifest(storage, written -> {})) {
      manifest.rewrite(Manifest.read(storage).withOptions(Map.of(key, value)));
    }

    assertRefused(key + "=" + value);
  }

  private void addManifestField(Consumer<Fields> field) {
    Store.open(folder).close();
    try (Storage storage = new DirectoryStorage(folder);
        ReadableFile old = storage.open(FileNames.MANIFEST)) {
      Decoder state =
          new RecordReader(
                  old, old.size(), FileLocation.of(storage, "old"), FormatHeader.MANIFEST, 0)
              .next();
      try (WritableFile file = storage.create(FileNames.MANIFEST, new Placement.Manifest())) {
        RecordWriter records = new RecordWriter(file, FormatHeader.MANIFEST, 0, written -> {});
        Encoder record = records.begin();
        record.put(state.array(), state.skip(0), state.remaining());
        field.accept(new Fields(record));
        records.finish(new Encoder());
      }
    }
  }

  @Test
  void anUnknownManifestFieldIsSkippedOnlyIfItIsOptional() {
    addManifestField(fields -> fields.putOptional(99, out -> out.putText("later")));
    aStoreOfTheFirstFormatOpensWhole();
    addManifestField(fields -> fields.put(99, out -> out.putText("later")));
    assertRefused("manifest field 99");
  }

  @Test
  void onlyAWriterUpgradesAStore() throws IOException {
    Path manifest = folder.resolve(FileNames.MANIFEST);
    Store.open(folder, Options.builder().readOnly(true).build()).close();
    assertThat(FormatHeader.versionAt(Files.readAllBytes(manifest), 0)).isOne();
    List<Path> tables = Folders.files(folder, ".table");
    Store.open(folder).close();
    assertThat(FormatHeader.versionAt(Files.readAllBytes(manifest), 0)).isEqualTo(2);
    assertThat(Folders.files(folder, ".table")).containsAnyElementsOf(tables);
    aStoreOfTheFirstFormatOpensWhole();
  }

  private void assertRefused(String feature) {
    assertThatThrownBy(
            () -> {
              try (Store store = Store.open(folder)) {
                Data.entries(store.scan(KeyRange.all()));
              }
            })
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining(feature);
  }
}
