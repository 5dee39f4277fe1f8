package dev.tegula;

import static com.google.common.base.Preconditions.checkState;
import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.text;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.tools.Salvage;
import dev.tegula.spi.Run;
import dev.tegula.testing.ManualClock;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(NoLeaks.class)
class MergeTest {
  private static final byte[] KEY = bytes("key");
  private static final Merger JOIN =
      Merger.of("join", (earlier, later) -> bytes(text(earlier) + "," + text(later)));

  @TempDir Path folder;

  private static Options merger(String name) {
    return Options.from(Map.of("merger", name));
  }

  private static Options merger(Merger merger) {
    return Options.builder().merger(merger).build();
  }

  private static long entriesInTables(Keyspace keyspace) {
    return Stores.tree(keyspace).runs().mapToLong(Run::entries).sum();
  }

  @ParameterizedTest
  @CsvSource({"sum, 6", "min, -4", "max, 7"})
  void builtInMergersOfLongsCheckTheirOperands(String name, long expected) {
    try (Store store = Store.open(folder, merger(name))) {
      TypedStore<String, Long> numbers = store.typed(Codec.strings(), Codec.longs());
      numbers.merge("n", 3L);
      store.flush();
      store.write(new WriteBatch().merge(numbers, "n", -4L).merge(numbers, "n", 7L));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> store.write(new WriteBatch().delete(numbers, "n").merge(KEY, KEY)))
          .withMessageContaining("Codec.longs");
      assertThat(numbers.get("n")).isEqualTo(expected);
    }
  }

  @Test
  void aKeyspaceHasNoMergerUnlessItIsGivenOne() {
    try (Store store = Store.open(folder, merger("append"))) {
      assertThatIllegalStateException()
          .isThrownBy(() -> store.keyspace("other").merge(KEY, KEY))
          .withMessageContaining("no merger");
    }
  }

  @Test
  void aGetOfAHotCounterFoldsFewOperands() {
    try (Store store =
        Simulation.open(
            new SimulatedDisk().storage(),
            Options.from(Map.of("merger", "sum", "memtable.size", "4M")))) {
      byte[] one = Codec.longs().encode(1L);
      for (int i = 1; i <= 1_000_000; i++) {
        store.merge(KEY, one);
        if (i % 9973 == 0) {
          GetContext lookup = Stores.order(store).lookup(KEY, Long.MAX_VALUE);
          store.tree.readStates.whilePinned(state -> state.find(lookup));
          assertThat(lookup.operands).hasSizeLessThan(100);
        }
      }
      assertThat(Codec.longs().decode(store.get(KEY))).isEqualTo(1_000_000);
      assertThat(store.stats().flushes()).isPositive();
      assertThat(entriesInTables(store)).isLessThanOrEqualTo(store.stats().flushes());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "1000"})
  void appendsWriteLittleMoreThanTheirOperands(String threshold) {
    int appends = 20_000;
    try (Store store =
        Simulation.open(
            new SimulatedDisk().storage(),
            Options.from(
                Map.of(
                    "merger", "append", "memtable.size", "256K", "values.threshold", threshold)))) {
      ByteBuffer expected = ByteBuffer.allocate(5000 + appends * 100).put(value(0, 5000));
      store.put(KEY, value(0, 5000));
      for (int i = 0; i < appends; i++) {
        store.merge(KEY, value(i, 100));
        expected.put(value(i, 100));
      }
      store.compact();
      assertThat(store.get(KEY)).isEqualTo(expected.array());
      assertThat(entriesInTables(store)).isOne();
      assertThat(store.stats().bytesWritten()).isLessThan(8L * expected.capacity());
    }
  }

  @Test
  void withoutItsMergerAStoreDoesAllButReadTheOperands() {
    Path path = folder.resolve("store");
    try (Store store = Store.open(path, merger(JOIN))) {
      store.put(KEY, bytes("a"));
      store.flush();
      store.merge(KEY, bytes("b"));
    }
    try (Store store = Store.open(path)) {
      store.merge(KEY, bytes("c"));
      store.put(key(1), KEY);
      store.compact();
      store.verify();
      store.checkpoint(folder.resolve("checkpoint"));
      assertThat(store.get(key(1))).isEqualTo(KEY);
      assertThatExceptionOfType(StoreException.class)
          .isThrownBy(() -> store.get(KEY))
          .withMessageContaining("join");
    }
    try (Store store = Store.open(folder.resolve("checkpoint"), merger(JOIN))) {
      assertThat(text(store.get(KEY))).isEqualTo("a,b,c");
      store.convert(folder.resolve("converted"), Options.builder().build());
    }
    try (Store store = Store.open(folder.resolve("converted"))) {
      assertThat(text(store.get(KEY))).isEqualTo("a,b,c");
    }
  }

  @Test
  void aMergerThatThrowsLosesNothing() {
    AtomicBoolean broken = new AtomicBoolean(true);
    Merger fragile =
        Merger.of(
            "fragile",
            (earlier, later) -> {
              checkState(!broken.get(), "out of order");
              return JOIN.merge(earlier, later);
            });
    try (Store store = Store.open(folder)) {
      Keyspace lists = store.keyspace("lists", merger(fragile));
      Stream.of("a", "b", "c").forEach(operand -> lists.merge(KEY, bytes(operand)));
      store.compact();
      lists.put(key(1), KEY);
      assertThatExceptionOfType(StoreException.class)
          .isThrownBy(() -> lists.get(KEY))
          .withMessageContainingAll("fragile", "out of order");
      assertThat(store.stats().failures()).isZero();
      broken.set(false);
      assertThat(text(lists.get(KEY))).isEqualTo("a,b,c");
    }
  }

  @Test
  void theMergerChangesOnlyOnceItsOperandsAreGone() {
    try (Store store = Store.open(folder, merger("append"))) {
      store.merge(KEY, bytes("a"));
      Keyspace lists = store.keyspace("lists", merger("append"));
      lists.merge(KEY, bytes("a"));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> store.keyspace("lists", merger(JOIN)))
          .withMessageContaining("compact()");
      lists.merge(KEY, bytes("b"));
      store.merge(KEY, bytes("b"));
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Store.open(folder, merger(JOIN)))
        .withMessageContaining("compact()");
    try (Store store = Store.open(folder)) {
      store.compact();
    }
    try (Store store = Store.open(folder, merger(JOIN))) {
      for (Keyspace keyspace : List.of(store, store.keyspace("lists", merger(JOIN)))) {
        keyspace.merge(KEY, bytes("c"));
        assertThat(text(keyspace.get(KEY))).isEqualTo("ab,c");
      }
    }
  }

  /** Returns a keyspace whose one table has an expiring blob for the key, and an inline value. */
  private static Keyspace withExpiringBlob(Store store) {
    Keyspace lists =
        store.keyspace(
            "lists", Options.from(Map.of("merger", "append", "values.threshold", "50K")));
    lists.put(KEY, value(1, 100_000), Duration.ofMinutes(1));
    lists.put(key(1), value(1, 40_000));
    store.flush();
    assertThat(Stores.state(store).tree(1).blobs()).hasSize(1);
    return lists;
  }

  @Test
  void aBlobBeneathAnExpiredOperandIsReclaimed() {
    ManualClock clock = new ManualClock();
    try (Store store =
        Simulation.open(new SimulatedDisk().storage(), Options.builder().clock(clock).build())) {
      Keyspace lists = withExpiringBlob(store);
      lists.merge(KEY, bytes("a"));
      lists.delete(key(1)); // So the table is rewritten without the entries that others hide.
      clock.advance(Duration.ofMinutes(2));
      store.flush();
      store.awaitIdle();
      assertThat(Stores.state(store).tree(1).blobs()).isEmpty();
    }
  }

  @Test
  void aBlobBeneathOperandsThatStartAfreshIsReclaimedWhenTheThresholdRises() {
    ManualClock clock = new ManualClock();
    try (Store store =
        Simulation.open(new SimulatedDisk().storage(), Options.builder().clock(clock).build())) {
      Snapshot holdsBackExpiry = store.snapshot();
      Keyspace lists = withExpiringBlob(store);
      lists.merge(KEY, bytes("a"));
      clock.advance(Duration.ofMinutes(2));
      lists.merge(KEY, bytes("b"));
      store.flush();
      store.keyspace("lists", Options.from(Map.of("values.threshold", "off")));
      store.awaitIdle();
      holdsBackExpiry.close();
      store.awaitIdle();
      assertThat(text(lists.get(KEY))).isEqualTo("b");
      assertThat(Stores.state(store).tree(1).blobs()).isEmpty();
    }
  }

  @Test
  void aTransactionsOperandsGoToTheMergerInForceAtItsCommit() {
    try (Store store = Store.open(folder)) {
      Keyspace lists = store.keyspace("lists", merger("append"));
      lists.put(KEY, bytes("a"));
      try (Transaction accepted = lists.begin();
          Transaction refused = lists.begin()) {
        accepted.merge(KEY, bytes("b"));
        refused.merge(KEY, bytes("c"));

        store.keyspace("lists", merger("sum"));
        assertThatIllegalArgumentException()
            .isThrownBy(refused::commit)
            .withMessageContaining("8 bytes");
        store.keyspace("lists", merger(JOIN));
        accepted.commit();
      }
      assertThat(text(lists.get(KEY))).isEqualTo("a,b");
    }
  }

  @Test
  void salvageWithoutAManifestSaysThatOperandsMayCountTwice() throws IOException {
    Path damaged = Files.createDirectory(folder.resolve("damaged"));
    Path path = folder.resolve("store");
    try (Store store = Store.open(path, merger("append"))) {
      store.put(KEY, bytes("a"));
      store.compact();
      try (Snapshot beforeOperands = store.snapshot()) {
        for (String operand : List.of("b", "c")) {
          store.merge(KEY, bytes(operand));
          store.flush();
        }
        try (Cursor beforeFolding = store.scanUnordered()) {
          store.compact();
          assertThat(text(beforeOperands.get(KEY))).isEqualTo("a");
          assertThat(beforeFolding.next()).isTrue();
          try (Stream<Path> files = Files.list(path)) {
            for (Path file : files.toList()) {
              Files.copy(file, damaged.resolve(file.getFileName()));
            }
          }
        }
      }
    }
    Files.write(damaged.resolve(FileNames.MANIFEST), new byte[100]);
    Salvage salvage =
        Salvage.run(damaged, Map.of(), folder.resolve("saved"), Map.of(), folder.resolve("work"));
    assertThat(salvage.losses()).anyMatch(loss -> loss.contains("applied twice"));
  }

  @Test
  @Timeout(20)
  void aKeyWithManyOperandsIsVerifiedInLinearTime() {
    Store.open(folder, merger(JOIN)).close();
    try (Store store = Store.open(folder)) {
      IntStream.range(0, 200_000).forEach(i -> store.merge(KEY, KEY));
      store.verify();
    }
  }
}
