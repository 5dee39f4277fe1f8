package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.testing.Data;
import dev.tegula.testing.Folders;
import dev.tegula.testing.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class ScaleTest {
  @TempDir Path folder;

  @Test
  void aHundredThousandTablesTakeBoundedResources() throws IOException {
    assumeTrue(Usage.isKnown());
    int count = 100_000;
    try (Store store = Store.open(folder, Options.builder().tableSize(1).build())) {
      for (int pass = 0; pass < 2; pass++) {
        IntStream.range(0, count).forEach(i -> store.put(key(i), value(i, 10)));
        store.flush();
      }
      store.compact();
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.stats().levelRuns(1)).isEqualTo(count);
      IntStream.range(0, count).forEach(i -> assertThat(store.get(key(i))).isEqualTo(value(i, 10)));
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(count);

      assertThat(Usage.of(folder).descriptors()).isLessThan(64);
      assertThat(Usage.of(folder).mappings()).isBetween(1L, 30_000L);

      IntStream.range(0, 100).forEach(i -> store.put(key(1000L * i), value(-i, 10)));
      store.compact();
      IntStream.range(0, 100)
          .forEach(i -> assertThat(store.get(key(1000L * i))).isEqualTo(value(-i, 10)));
    }
    assertThat(Usage.of(folder)).isEqualTo(new Usage(0, 0));
  }

  /** The versions of a key are never parted, so snapshots can make a table too large to map. */
  @Test
  void readsATableOfOverTwoGibibytes() throws IOException {
    int size = 256 << 20;
    try (Store store = Store.open(folder)) {
      List<Snapshot> snapshots = new ArrayList<>();
      for (int i = 0; i < 9; i++) {
        store.put(key(0), value(i, size));
        snapshots.add(store.snapshot());
      }
      store.compact();

      assertThat(Folders.files(folder, ".table"))
          .singleElement()
          .matches(file -> file.toFile().length() > 1L << 31);
      for (int i = 0; i < 9; i++) {
        assertThat(Arrays.equals(snapshots.get(i).get(key(0)), value(i, size))).isTrue();
      }
    }
  }

  @Test
  void aTransactionHasTheSameLimitAndCanStillCommit() {
    byte[] value = value(0, (1 << 20) - key(0).length);
    try (Store store = Store.open(folder);
        Transaction transaction = store.begin()) {
      IntStream.range(0, 1024).forEach(i -> transaction.put(key(i), value));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> transaction.delete(new byte[1]))
          .withMessageContaining("transaction would be over the limit of 1 GiB");
      transaction.commit();
      assertThat(Arrays.equals(store.get(key(1023)), value)).isTrue();
    }
  }

  @Test
  void writesABatchOfOneGibibyteAndRefusesOneByteMore() {
    WriteBatch batch = new WriteBatch();
    int size = (1 << 20) - key(0).length;
    IntStream.range(0, 1024).forEach(i -> batch.put(key(i), value(i, size)));
    assertThatThrownBy(() -> batch.delete(new byte[1])).hasMessageContaining("1 GiB");

    try (Store store = Store.open(folder)) {
      store.write(batch);
    }
    try (Store store = Store.open(folder)) {
      IntStream.range(0, 1024)
          .forEach(i -> assertThat(Arrays.equals(store.get(key(i)), value(i, size))).isTrue());
    }
  }
}
