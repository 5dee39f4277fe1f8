package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.text;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tegula.spi.Run;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(NoLeaks.class)
class KeyspaceTest {
  @TempDir Path folder;

  private static Options options(String key, String value) {
    return Options.from(Map.of(key, value));
  }

  private static void fill(Keyspace keyspace, int count, int size) {
    IntStream.range(0, count).forEach(i -> keyspace.put(key(i), value(i, size)));
  }

  @Test
  void theHandleOfTheDefaultKeyspaceLeavesTheOthersOut() {
    try (Store store = Store.open(folder)) {
      fill(store, 10, 10);
      fill(store.keyspace("orders"), 25, 10);
      store.flush();

      assertThat(store.defaultKeyspace().get(key(3))).isEqualTo(value(3, 10));

      store.deleteRange(KeyRange.all());
      store.keyspace("orders").delete(key(0));
      store.defaultKeyspace().compact();
      assertThat(store.estimate(KeyRange.all()).keys()).isZero();
      assertThat(store.stats().keyspaces().get("orders").keys()).isPositive();
    }
  }

  @Test
  void eachHasItsOwnKeysAndABatchSpansThem() {
    try (Store store = Store.open(folder)) {
      Keyspace orders = store.keyspace("orders");
      Keyspace files = store.keyspace("files");
      files.put(key(1), bytes("old"));
      try (Snapshot before = store.snapshot()) {
        WriteBatch batch =
            new WriteBatch()
                .put(orders, key(1), bytes("order"))
                .delete(files, key(1))
                .put(key(1), bytes("plain"));
        store.write(batch);

        assertThat(before.in(orders).get(key(1))).isNull();
        assertThat(text(before.in(files).get(key(1)))).isEqualTo("old");
        assertThat(before.in(store.keyspace("later")).get(key(1))).isNull();
      }
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.keyspaces()).containsExactly("files", "later", "orders");
      assertThat(text(store.get(key(1)))).isEqualTo("plain");
      assertThat(text(store.keyspace("orders").get(key(1)))).isEqualTo("order");
      assertThat(store.keyspace("files").get(key(1))).isNull();
    }
  }

  @Test
  void optionsAreInheritedRememberedAndChanged() {
    try (Store store = Store.open(folder, options("table.size", "1M"))) {
      store.keyspace("files", Options.from(Map.of("compression", "lz4", "filter.bits", "16")));
      assertThat(store.options().asMap()).containsEntry("compression", "none");
    }
    try (Store store = Store.open(folder, options("table.size", "2M"))) {
      Keyspace files = store.keyspace("files");
      assertThat(files.options().asMap())
          .containsEntry("compression", "lz4")
          .containsEntry("filter.bits", "16")
          .containsEntry("table.size", "1048576");
      fill(files, 100, 1000);
      store.flush();

      store.keyspace("files", options("values.threshold", "100"));
      store.awaitIdle();
      assertThat(files.options().asMap()).containsEntry("compression", "lz4");
      assertThat(store.stats().liveValueBytes()).isGreaterThan(100_000);
      assertThat(files.get(key(7))).isEqualTo(value(7, 1000));
    }
  }

  @Test
  void badNamesAndOptionsChangeNothing() {
    try (Store store = Store.open(folder)) {
      Map<String, ThrowableAssert.ThrowingCallable> refused =
          Map.of(
              "must not be empty", () -> store.keyspace(""),
              "must not be null", () -> store.keyspace(null),
              "over the limit of 255", () -> store.keyspace("\u00E9".repeat(128)),
              "surrogate", () -> store.keyspace("\uD800"),
              "memtable.size belongs to the whole store",
                  () -> store.keyspace("a", options("memtable.size", "1M")),
              "durability belongs to the whole store",
                  () -> store.keyspace("a", options("durability", "sync")),
              "budget belongs to the whole store",
                  () ->
                      store.keyspace("a", Options.builder().budget(Budget.of(1 << 20, 2)).build()),
              "no keyspace 'a'", () -> store.dropKeyspace("a"));
      refused.forEach(
          (message, call) ->
              assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message));
      assertThat(store.keyspaces()).isEmpty();
    }
  }

  @Test
  void anyTextIsAName() throws IOException {
    List<String> names =
        List.of(
            "../up",
            "CON",
            " ",
            "a\nb",
            "\0",
            "default",
            "Default",
            "\uD83D\uDE00",
            "x".repeat(255));
    try (Store store = Store.open(folder.resolve("store"))) {
      names.forEach(name -> store.keyspace(name).put(key(1), bytes(name)));
    }
    try (Store store = Store.open(folder.resolve("store"));
        Stream<Path> files = Files.list(folder.resolve("store"))) {
      names.forEach(name -> assertThat(text(store.keyspace(name).get(key(1)))).isEqualTo(name));
      assertThat(store.get(key(1))).isNull();
      assertThat(files)
          .allMatch(file -> file.getFileName().toString().matches("tegula[-.0-9a-z]*"));
    }
  }

  @Test
  void aHandleOfAnotherStoreIsRefused() {
    try (Store one = Store.open(folder.resolve("one"));
        Store other = Store.open(folder.resolve("other"));
        Snapshot snapshot = one.snapshot()) {
      one.keyspace("a");
      Keyspace foreign = other.keyspace("a");
      WriteBatch batch = new WriteBatch().put(key(1), key(1)).put(foreign, key(1), key(1));

      assertThatIllegalArgumentException()
          .isThrownBy(() -> one.write(batch))
          .withMessageContaining("another store");
      assertThatIllegalArgumentException().isThrownBy(() -> snapshot.in(foreign));
      assertThat(one.get(key(1))).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "100"})
  void aDropEndsItsHandlesAndReturnsItsSpace(String threshold) throws IOException {
    try (Store store = Store.open(folder, options("memtable.size", "256K"))) {
      Keyspace files = store.keyspace("files", options("values.threshold", threshold));
      fill(files, 2000, 1000);
      Cursor cursor = files.scan(KeyRange.all());
      WriteBatch batch = new WriteBatch().put(key(1), key(1)).put(files, key(1), key(1));
      try (Snapshot snapshot = store.snapshot()) {
        StoreReader view = snapshot.in(files);
        store.dropKeyspace("files");
        Keyspace again = store.keyspace("files");

        Stream.<ThrowableAssert.ThrowingCallable>of(
                () -> files.get(key(1)),
                () -> files.put(key(1), key(1)),
                () -> view.get(key(1)),
                () -> store.write(batch),
                files::compact,
                files::snapshot,
                () -> files.estimate(KeyRange.all()))
            .forEach(
                call ->
                    assertThatIllegalStateException()
                        .isThrownBy(call)
                        .withMessageContaining("dropped"));
        assertThatIllegalStateException().isThrownBy(cursor::next);
        assertThat(store.get(key(1))).isNull();
        assertThat(entries(again.scan(KeyRange.all()))).isEmpty();
        assertThat(snapshot.in(again).get(key(1))).isNull();
        store.awaitIdle();
        assertThat(Folders.size(folder)).isLessThan(200_000);
      }
    }
  }

  @Test
  void aReadOnlyStoreCreatesNothing() {
    try (Store store = Store.open(folder)) {
      store.keyspace("orders").put(key(1), key(2));
    }
    try (Store store = Store.open(folder, options("read.only", "true"))) {
      assertThat(store.keyspace("orders").get(key(1))).isEqualTo(key(2));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> store.keyspace("order"))
          .withMessageContaining("orders");
      assertThatIllegalStateException().isThrownBy(() -> store.dropKeyspace("orders"));
    }
  }

  @Test
  void aBusyKeyspaceLeavesAQuietOneFewTablesAndLittleLog() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Store store = Simulation.open(disk.storage(), options("memtable.size", "32K"))) {
      Keyspace quiet = store.keyspace("quiet");
      Keyspace once = store.keyspace("once");
      once.put(key(1), key(1));
      for (int i = 0; i < 30_000; i++) {
        store.put(key(i), value(i, 200));
        if (i % 100 == 0) {
          quiet.put(key(i * 7919L % 1000), key(i));
        }
      }
      assertThat(store.stats().flushes()).isGreaterThan(200);
      assertThat(Stores.tree(quiet).runs().count()).isLessThan(13);
      assertThat(disk.files().keySet())
          .filteredOn(name -> name.endsWith(".log"))
          .hasSizeLessThan(6);
    }
  }

  @Test
  void keyspacesThatWereOnceBusyTakeLittleMemory() {
    try (Store store =
        Simulation.open(new SimulatedDisk().storage(), options("memtable.size", "256K"))) {
      for (int i = 0; i < 200; i++) {
        fill(store.keyspace("k" + i), 15, 10_000);
        store.flush();
      }
      store.awaitIdle();
      store.keyspaces().forEach(name -> store.keyspace(name).put(key(1), key(1)));
      assertThat(store.stats().memtableBytes()).isLessThan(1 << 20);
    }
  }

  @Test
  void keyspacesShareTheFileOfTheirLog() {
    SimulatedDisk disk = new SimulatedDisk();
    List<String> opened = new ArrayList<>();
    try (Store store = Simulation.open(disk.storage(), options("values.threshold", "100"))) {
      IntStream.range(0, 100).forEach(i -> fill(store.keyspace("k" + i), 1, 200));
      disk.observe(
          (operation, name) -> opened.add(operation == SimulatedDisk.Operation.OPEN ? name : ""));
    }
    assertThat(opened).filteredOn(name -> name.endsWith(".log")).hasSize(1);
  }

  @Test
  void aFailingKeyspaceStopsOnlyItsOwnWrites() {
    SimulatedDisk disk = new SimulatedDisk();
    ExpectedErrors.ofInjectedFaults(
        () -> {
          try (Store store =
              Simulation.open(disk.storage(), Options.builder().readMode("positional").build())) {
            Keyspace failing = store.keyspace("failing");
            for (int round = 0; round < 2; round++) {
              fill(failing, 10, 10);
              store.flush();
            }
            String table =
                Stores.names(store)
                    .table(Stores.tree(failing).runs().findFirst().orElseThrow().file());
            disk.observe(
                (operation, name) -> {
                  if (name.equals(table)) {
                    throw new StoreException("A simulated failure.");
                  }
                });

            assertThatExceptionOfType(StoreException.class).isThrownBy(failing::compact);
            assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> failing.put(key(1), key(1)));
            fill(store, 10, 10);
            store.flush();
            assertThat(store.get(key(3))).isEqualTo(value(3, 10));
            disk.observe((operation, name) -> {});
          }
        });
  }

  @Test
  void compactRangeRewritesOnlyItsRange() {
    try (Store store =
        Simulation.open(
            new SimulatedDisk().storage(),
            Options.from(Map.of("table.size", "16K", "memtable.size", "16K")))) {
      Keyspace orders = store.keyspace("orders");
      fill(orders, 5000, 100);
      orders.compact();
      IntStream.range(1000, 1200).forEach(i -> orders.delete(key(i)));
      long before = store.stats().bytesWritten(Stats.Cause.COMPACTION);

      orders.compactRange(KeyRange.between(key(1000), key(1200)));

      assertThat(Stores.tree(orders).runs().mapToLong(Run::entries).sum()).isEqualTo(4800);
      assertThat(store.stats().bytesWritten(Stats.Cause.COMPACTION) - before).isLessThan(50_000);
    }
  }

  @Test
  void typedViewsWorkInBatchesAndSnapshots() {
    try (Store store = Store.open(folder)) {
      TupleCodec byCustomer = Codec.tuple(Codec.strings(), Codec.descending(Codec.ints()));
      TypedStore<List<Object>, String> orders =
          store.keyspace("orders").typed(byCustomer, Codec.strings());
      store.write(
          new WriteBatch()
              .put(orders, List.of("ada", 1), "first")
              .put(orders, List.of("ada", 2), "second")
              .put(orders, List.of("adam", 3), "other"));
      try (Snapshot snapshot = store.snapshot()) {
        store.write(new WriteBatch().delete(orders, List.of("ada", 2)));

        try (var then = snapshot.in(orders).stream(byCustomer.prefix("ada"));
            var now = orders.stream(byCustomer.prefix("ada"))) {
          assertThat(then.map(Map.Entry::getValue)).containsExactly("second", "first");
          assertThat(now.map(Map.Entry::getValue)).containsExactly("first");
        }
      }
    }
  }

  @Test
  void withCreateFalseAMissingStoreIsRefusedAndNothingIsMade() {
    Options existing = options("create", "false");
    for (Path path : List.of(folder, folder.resolve("unmounted/store"))) {
      assertThatExceptionOfType(StoreException.class)
          .isThrownBy(() -> Store.open(path, existing))
          .withMessageContaining("create=false");
    }
    assertThat(folder).isEmptyDirectory();
    Store.open(folder).close();
    Store.open(folder, existing).close();
  }
}
