package dev.tegula.zoned.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import dev.tegula.Backups;
import dev.tegula.Codec;
import dev.tegula.Cursor;
import dev.tegula.Durability;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import dev.tegula.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens stores that were written by a release, and are kept among the test resources. Neither they
 * nor {@link History} and {@link NamedHistory} may ever change: a new format adds stores beside
 * them.
 */
class ReleasedStoresTest {
  private static final Path KEPT = Path.of("src/test/resources/released");
  private static final Instant WRITTEN = Instant.parse("2026-01-01T00:00:00Z");
  private static final String ZONES = "storage=emulated-zones zone.size=65536 zone.count=32 ";

  /**
   * Between them they have every strategy, table format, filter, compression and storage format.
   */
  private static final Map<String, String> STORES =
      Map.of(
          "leveled", "strategy=leveled values.threshold=200",
          "wokv", "strategy=wokv compression=lz4 filter=guava",
          "wisckey", "strategy=wisckey values.threshold=200 compression=zstd",
          "lwc", "strategy=lwc values.threshold=200",
          "lsm-trie", "strategy=lsm-trie values.threshold=2000 lsm-trie.filter.memory=0",
          "leveled-zones", ZONES + "strategy=leveled values.threshold=200",
          "gear", ZONES + "strategy=gear",
          "smrdb", ZONES + "strategy=smrdb");

  @TempDir Path folder;

  /** Those that release 0.2 has as well. */
  private static final Map<String, String> ADDED =
      Map.of(
          "adaptive", "values.threshold=200 compression=lz4",
          "retaining", "strategy=wisckey values.threshold=200 log.retention=1M");

  static Stream<String> stores() {
    return Stream.concat(
            STORES.keySet().stream().map(name -> "0.1/" + name),
            Sets.union(STORES.keySet(), ADDED.keySet()).stream().map(name -> "0.2/" + name))
        .sorted();
  }

  /**
   * What format 2 can hold beside a {@link History}: keyspaces, merge operands and transactions.
   */
  private static final class NamedHistory {
    static void writeBefore(Store store) {
      store.keyspace("dropped").put(bytes("gone"), bytes("gone"));
      store.keyspace("empty");
      store.keyspace("sums", Options.from(Map.of("merger", "sum")));
      store.keyspace(
          "lists \u00e9", Options.from(Map.of("merger", "append", "compression", "zstd")));
      merge(store, "a");
      store.flush();
      merge(store, "b");
      store.dropKeyspace("dropped");
    }

    /** This stays in the log. */
    static void writeAfter(Store store) {
      merge(store, "c");
    }

    private static void merge(Store store, String part) {
      store
          .withDurability(Durability.SYNC)
          .transact(
              tx -> {
                tx.in(store.keyspace("sums")).merge(bytes("n"), Codec.longs().encode(7L));
                tx.in(store.keyspace("lists \u00e9")).merge(bytes("l"), bytes(part.repeat(300)));
                return null;
              });
    }

    static void check(Store store) {
      assertThat(store.keyspaces()).containsExactlyInAnyOrder("empty", "sums", "lists \u00e9");
      assertThat(store.keyspace("sums").get(bytes("n"))).isEqualTo(Codec.longs().encode(21L));
      assertThat(store.keyspace("lists \u00e9").get(bytes("l")))
          .isEqualTo(bytes("a".repeat(300) + "b".repeat(300) + "c".repeat(300)));
    }
  }

  @Test
  void aBackupIsRestoredWhole() {
    Backups backups = Backups.at(KEPT.resolve("0.2/backups"));
    backups.verify();
    backups.restore(backups.list().get(0).id(), folder);
    try (Store store =
        Store.open(
            folder,
            Options.builder().clock(InstantSource.fixed(WRITTEN.plusSeconds(600))).build())) {
      assertThat(contents(store)).isEqualTo(new History(null).expected);
      NamedHistory.check(store);
    }
  }

  /** Every kind of write, made to a store if there is one, and noted. */
  private static final class History {
    /** What each key holds, and when that expires. */
    final TreeMap<String, String> expected = new TreeMap<>();

    private final Store store;

    History(Store store) {
      this.store = store;
      for (int round = 0; round < 4; round++) {
        write(round);
        act(Store::flush);
        act(Store::awaitIdle);
        act(round == 1 ? Store::compact : round == 2 ? Store::snapshot : Store::sync);
      }
      List<Map.Entry<byte[], byte[]>> loaded = new ArrayList<>();
      for (int n = 90; n < 95; n++) {
        loaded.add(Map.entry(bytes(key(n)), bytes("loaded")));
        expected.put(key(n), "loaded" + Optional.empty());
      }
      act(open -> open.load(loaded.iterator()));
      act(Store::awaitIdle);
      write(4); // This one stays in the log.
    }

    private void write(int round) {
      WriteBatch batch = new WriteBatch();
      for (int n = round; n < 60; n += 1 + round) {
        String value =
            (round + ":" + n + " ").repeat(n % 5 == 0 ? 60 : n % 4).repeat(n == 35 ? 9 : 1);
        Optional<Instant> expiry =
            n % 3 == 2
                ? Optional.of(WRITTEN.plusSeconds(n % 2 == 0 ? 60 : 6000))
                : Optional.empty();
        if (n % 7 == 3) {
          batch.delete(bytes(key(n)));
        } else if (expiry.isPresent()) {
          batch.put(bytes(key(n)), bytes(value), expiry.get());
        } else {
          batch.put(bytes(key(n)), bytes(value));
        }
        boolean gone = n % 7 == 3 || (expiry.isPresent() && n % 2 == 0);
        expected.compute(key(n), (key, old) -> gone ? null : value + expiry);
      }
      String from = key(11 * round + 6);
      String to = key(11 * round + 9);
      batch.deleteRange(KeyRange.between(bytes(from), bytes(to)));
      expected.subMap(from, to).clear();
      act(open -> open.write(batch, Durability.SYNC));
    }

    private void act(Consumer<Store> action) {
      if (store != null) {
        action.accept(store);
      }
    }
  }

  private static String key(int n) {
    return "key" + (100 + n);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @ParameterizedTest
  @MethodSource("stores")
  void opensWholeAndCanBeCompacted(String name) throws IOException {
    Folders.copy(KEPT.resolve(name), folder);
    Options later = Options.builder().clock(InstantSource.fixed(WRITTEN.plusSeconds(600))).build();
    Map<String, String> expected = new History(null).expected;

    try (Store store = Store.open(folder, later)) {
      assertThat(contents(store)).isEqualTo(expected);
      for (int n = 0; n < 100; n++) {
        assertThat(store.get(bytes(key(n))) != null).isEqualTo(expected.containsKey(key(n)));
      }
      Runnable checkNamed = name.startsWith("0.1/") ? () -> {} : () -> NamedHistory.check(store);
      checkNamed.run();
      store.verify();
      store.compact();
      assertThat(contents(store)).isEqualTo(expected);
      checkNamed.run();
    }
  }

  @ParameterizedTest
  @MethodSource("stores")
  void canBeBackedUpBeforeAndFollowedThroughItsUpgrade(String name) throws IOException {
    Path path = folder.resolve("store");
    Folders.copy(KEPT.resolve(name), path);
    Options later = Options.builder().clock(InstantSource.fixed(WRITTEN.plusSeconds(600))).build();
    Map<String, String> expected = new History(null).expected;
    Backups backups = Backups.at(folder.resolve("backups"));
    try (Store store = Store.open(path, later.toBuilder().readOnly(true).build())) {
      backups.restore(backups.take(store).id(), folder.resolve("restored"));
      assertThat(backups.take(store).copiedBytes()).isZero();
    }
    try (Store restored = Store.open(folder.resolve("restored"), later)) {
      assertThat(contents(restored)).isEqualTo(expected);
    }
    if (!Files.exists(path.resolve("tegula.zones"))) {
      try (Store follower = Store.follow(path, later);
          Store writer = Store.open(path, later)) {
        writer.compact();
        assertThat(contents(follower)).isEqualTo(expected);
        follower.refresh();
        assertThat(contents(follower)).isEqualTo(expected);
      }
    }
  }

  private static Map<String, String> contents(Store store) {
    Map<String, String> found = new TreeMap<>();
    try (Cursor cursor = store.scanUnordered()) {
      while (cursor.next()) {
        found.put(
            new String(cursor.key(), UTF_8), new String(cursor.value(), UTF_8) + cursor.expiry());
      }
    }
    return found;
  }

  /** Writes this version's stores, as a kill would leave them, to a new folder. */
  public static void main(String[] arguments) throws IOException {
    for (String name : Sets.union(STORES.keySet(), ADDED.keySet())) {
      String text =
          STORES.getOrDefault(name, ADDED.get(name))
              + " level0.trigger=2 table.size=2K level.base=4K memtable.size=1M";
      Options options =
          Options.from(Splitter.on(' ').withKeyValueSeparator('=').split(text)).toBuilder()
              .clock(InstantSource.fixed(WRITTEN))
              .build();
      Path scratch = Files.createTempDirectory("released");
      try (Store store = Store.open(scratch, options)) {
        NamedHistory.writeBefore(store);
        System.out.println(name + ": " + new History(store).expected.size() + " keys");
        NamedHistory.writeAfter(store);
        Folders.copy(scratch, Path.of(arguments[0], name));
        if (name.equals("adaptive")) {
          Backups.at(Path.of(arguments[0], "backups")).take(store);
        }
      }
    }
  }
}
