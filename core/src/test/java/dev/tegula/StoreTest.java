package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.text;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.testing.Data;
import dev.tegula.testing.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreTest {
  @TempDir Path folder;

  @Test
  void copiesArraysInAndOut() {
    try (Store store = Store.open(folder)) {
      byte[] key = bytes("k");
      byte[] value = bytes("v");
      KeyRange range = KeyRange.prefix(key);
      WriteBatch batch = new WriteBatch().put(key, value);
      key[0] = 'x';
      value[0] = 'x';
      store.write(batch);
      store.get(bytes("k"))[0] = 'y';

      assertThat(entries(store.scan(range))).containsExactly("k=v");
    }
  }

  @Test
  void holdsTheLargestAndSmallestKeysAndValues() {
    byte[] longest = value(1, 64 << 10);
    byte[] largest = value(2, 256 << 20);
    try (Store store = Store.open(folder)) {
      store.put(new byte[0], new byte[0]);
      store.put(longest, largest);
      assertThat(Arrays.equals(store.get(longest), largest)).isTrue();
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.get(new byte[0])).isEmpty();
      assertThat(Arrays.equals(store.get(longest), largest)).isTrue();
    }
  }

  @Test
  void refusesBadInputAndWritesNothing() {
    try (Store store = Store.open(folder)) {
      byte[] key = bytes("k");
      byte[] tooLarge = new byte[(256 << 20) + 1];
      Map<String, ThrowingCallable> calls =
          Map.of(
              "64 KiB", () -> store.put(new byte[(64 << 10) + 1], key),
              "256 MiB", () -> store.put(key, tooLarge),
              "Split it over", () -> store.update(key, old -> tooLarge),
              "'key'", () -> store.get(null),
              "'value'", () -> new WriteBatch().put(key, null),
              "'range'", () -> store.scan(null),
              "lower key first", () -> KeyRange.between(bytes("b"), bytes("a")));
      calls.forEach(
          (message, call) ->
              assertThatThrownBy(call)
                  .isInstanceOf(IllegalArgumentException.class)
                  .hasMessageContaining(message));

      assertThat(store.stats().userBytes()).isZero();
    }
  }

  @Test
  void anUpdateThatThrowsWritesNothing() {
    try (Store store = Store.open(folder)) {
      store.put(bytes("k"), bytes("old"));
      UnaryOperator<byte[]> failing =
          old -> {
            throw new ArithmeticException();
          };

      assertThatThrownBy(() -> store.update(bytes("k"), failing))
          .isInstanceOf(ArithmeticException.class);
      assertThat(text(store.get(bytes("k")))).isEqualTo("old");
    }
  }

  @Test
  void anUpdatesFunctionMayReadItsStoreButNeverChangeIt() {
    byte[] key = bytes("inner");
    try (Store store = Store.open(folder.resolve("one"));
        Store other = Store.open(folder.resolve("other"))) {
      List<Runnable> changes =
          List.of(
              () -> store.put(key, key),
              () -> store.delete(key),
              () -> store.deleteRange(KeyRange.all()),
              () -> store.write(new WriteBatch().put(key, key)),
              () -> store.update(key, old -> key),
              () -> store.compareAndSet(key, key, key),
              () -> store.load(List.of(Map.entry(key, key)).iterator()),
              store::flush,
              store::compact,
              store::close);
      store.put(bytes("read"), bytes("seen"));

      store.update(
          bytes("outer"),
          old -> {
            changes.forEach(
                change ->
                    assertThatThrownBy(change::run)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("function passed to update"));
            other.update(key, unused -> key);
            return store.get(bytes("read"));
          });

      store.put(bytes("after"), bytes("taken"));
      assertThat(Data.entries(store.scan(KeyRange.all())))
          .containsExactly("after=taken", "outer=seen", "read=seen");
      assertThat(other.get(key)).isEqualTo(key);
    }
  }

  @Test
  void everythingThrowsAfterClose() {
    Store store = Store.open(folder);
    byte[] key = bytes("k");
    store.put(key, key);
    Snapshot snapshot = store.snapshot();
    Cursor cursor = store.scan(KeyRange.all());
    assertThat(cursor.next()).isTrue();
    store.close();

    List<ThrowingCallable> calls =
        List.of(
            () -> store.get(key),
            () -> store.put(key, key),
            () -> store.delete(key),
            () -> store.update(key, old -> old),
            () -> store.write(new WriteBatch()),
            () -> store.write(new WriteBatch().delete(key)),
            () -> store.scan(KeyRange.all()),
            store::snapshot,
            store::sync,
            store::flush,
            store::awaitIdle,
            store::compact,
            store::stats,
            store::options,
            () -> snapshot.get(key),
            () -> snapshot.scanReverse(KeyRange.all()),
            cursor::next,
            cursor::key,
            cursor::value,
            () -> cursor.seek(key));
    calls.forEach(
        call ->
            assertThatThrownBy(call)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed"));
    cursor.close();
    snapshot.close();
    store.close();
  }

  @Test
  void aCursorHasNoEntryBeforeItsFirstStepOrAfterItsLast() {
    try (Store store = Store.open(folder)) {
      store.put(bytes("k"), bytes("v"));
      try (Cursor cursor = store.scan(KeyRange.all())) {
        assertThatThrownBy(cursor::key).hasMessageContaining("next()");
        assertThat(List.of(cursor.next(), cursor.next(), cursor.next()))
            .containsExactly(true, false, false);
        assertThatThrownBy(cursor::value).hasMessageContaining("next()");
      }
    }
  }

  @Test
  void aCursorOutlivesItsSnapshotAndItsFiles() throws IOException {
    try (Store store = Store.open(folder, tiny())) {
      IntStream.range(0, 1000).forEach(i -> store.put(key(i), bytes("old")));
      store.flush();
      Snapshot snapshot = store.snapshot();
      Cursor cursor = snapshot.scan(KeyRange.all());
      snapshot.close();
      IntStream.range(0, 1000).forEach(i -> store.delete(key(i)));
      store.compact();

      assertThatThrownBy(() -> snapshot.get(key(1))).isInstanceOf(IllegalStateException.class);
      assertThat(entries(cursor)).hasSize(1000).allMatch(entry -> entry.endsWith("=old"));
      store.awaitIdle();
      assertThat(Folders.files(folder, ".table")).isEmpty();
    }
  }

  @Test
  void compactReclaimsWhatOnlyAClosedSnapshotHeld() throws IOException {
    try (Store store = Store.open(folder, tiny())) {
      IntStream.range(0, 500).forEach(i -> store.put(key(i), value(i, 1000)));
      Snapshot snapshot = store.snapshot();
      IntStream.range(0, 500).forEach(i -> store.put(key(i), value(i, 10)));
      store.compact();
      assertThat(snapshot.get(key(7))).isEqualTo(value(7, 1000));
      assertThat(Folders.size(folder)).isGreaterThan(500_000);

      snapshot.close();
      store.compact();

      assertThat(
              Folders.files(folder, ".table").stream()
                  .mapToLong(file -> file.toFile().length())
                  .sum())
          .isLessThan(40_000);
    }
  }

  @Test
  void aFewKeysCostLittle() throws IOException {
    try (Store store = Store.open(folder, Options.builder().memtableSize(64 << 20).build())) {
      assertThat(store.stats().memtableBytes()).isZero();
      IntStream.range(0, 10).forEach(i -> store.put(key(i), key(i)));

      assertThat(store.stats().memtableBytes()).isBetween(1L, 3L << 20);
      assertThat(Folders.size(folder)).isLessThan(128 << 10);
    }
    assertThat(Folders.size(folder)).isLessThan(4 << 10);
  }

  @ParameterizedTest
  @CsvSource({"leveled, 4", "adaptive, 3"})
  void aSequentialLoadMovesTablesDownWithoutRewritingThem(String strategy, int levels) {
    try (Store store = Store.open(folder, tiny("strategy", strategy))) {
      IntStream.range(0, 5000).forEach(i -> store.put(key(i), value(i, 100)));
      store.flush();
      store.awaitIdle();

      assertThat(store.stats().levels()).isGreaterThanOrEqualTo(levels);
      assertThat(store.stats().bytesWritten(Stats.Cause.COMPACTION)).isZero();
    }
  }
}
