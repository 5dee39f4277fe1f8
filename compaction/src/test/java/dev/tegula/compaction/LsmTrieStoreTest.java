package dev.tegula.compaction;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.reflect.Reflection;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.Store;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Data;
import dev.tegula.testing.Folders;
import dev.tegula.testing.Load;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.testing.TreeSimulator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(NoLeaks.class)
class LsmTrieStoreTest {
  private static final Path GOLDEN = Path.of("src/test/resources/formats/1-lsm-trie");
  private static final int PAGE = 4096;

  @TempDir Path folder;
  private final SimulatedDisk disk = new SimulatedDisk();
  private long pagesRead;

  private static Options options(String... more) {
    return Data.tiny(more).toBuilder().strategy("lsm-trie").build();
  }

  private static byte[] smallValue(int n) {
    return value(n, 1 + Math.floorMod(n * 7919, 200));
  }

  private static void settle(Store store) {
    store.flush();
    store.awaitIdle();
  }

  @Test
  void aScanIsRefusedWithTheReasonAndTheRemedy() {
    try (Store store = Store.open(folder, options());
        Snapshot snapshot = store.snapshot()) {
      assertThat(store.isOrdered()).isFalse();
      assertThatThrownBy(() -> store.scan(KeyRange.all()))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContainingAll("hashes its keys", "scanUnordered", "leveled");
      assertThatThrownBy(() -> snapshot.scanReverse(KeyRange.all()))
          .isInstanceOf(UnsupportedOperationException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({"leveled, lsm-trie", "lsm-trie, lwc"})
  void theOrderCannotChangeInPlace(String from, String to) throws IOException {
    try (Store store = Store.open(folder, Options.builder().strategy(from).build())) {
      store.put(key(1), key(2));
    }
    Map<String, String> before = Folders.fingerprint(folder);
    assertThatThrownBy(
            () -> Store.open(folder, Options.builder().strategy(to).strategyChange(true).build()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("Convert");
    assertThat(Folders.fingerprint(folder)).isEqualTo(before);
  }

  /** The ids give whole hashes, hashes of five bits, and one hash for every key. */
  @ParameterizedTest
  @CsvSource({"1, hashed, sorted", "4, sorted, hashed", "4, hashed, hashed", "16, hashed, sorted"})
  void itemsOfAnySizeSurviveCollisionsAndAChangeOfFormat(long id, String first, String second) {
    int[] sizes = {0, 1, 100, 490, 505, 4000, 4096, 70_000};
    Map<Integer, byte[]> model = new HashMap<>();
    Random random = new Random(id);
    for (String tables : List.of(first, second)) {
      Options options =
          options(
              "lsm-trie.tables",
              tables,
              "lsm-trie.filter.memory",
              "0",
              "table.size",
              "64K",
              "memtable.size",
              "128K");
      try (Store store = Simulation.open(disk.storage(), options, id)) {
        for (int n = 0; n < 1500; n++) {
          int size =
              n % 1000 == 7 ? 3 << 20 : sizes[random.nextInt(n % 10 == 0 ? sizes.length : 5)];
          int number = random.nextInt(1200);
          model.put(number, value(n, size));
          store.put(key(number), model.get(number));
        }
        settle(store);
        IntStream.range(0, 1200)
            .forEach(n -> assertThat(store.get(key(n))).isEqualTo(model.get(n)));
        assertThat(Data.entries(store.scanUnordered())).hasSize(model.size());
      }
    }
  }

  /** Returns the disk, counting the pages that each read of it touches. */
  private Storage counted() {
    Storage storage = disk.storage();
    return Reflection.newProxy(
        Storage.class,
        (proxy, method, arguments) -> {
          Object result = method.invoke(storage, arguments);
          return result instanceof ReadableFile file ? counted(file) : result;
        });
  }

  private ReadableFile counted(ReadableFile file) {
    return Reflection.newProxy(
        ReadableFile.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("read")) {
            long start = (long) arguments[0];
            pagesRead += (start + (int) arguments[3] - 1) / PAGE - start / PAGE + 1;
          }
          return method.invoke(file, arguments);
        });
  }

  private double pagesPerGet(int keys, String filterMemory) {
    try (Store store =
        Simulation.open(
            counted(),
            Options.from(
                Map.of("read.mode", "positional", "lsm-trie.filter.memory", filterMemory)))) {
      store.awaitIdle();
      assertThat(Simulation.tree(store).level(1).nodes())
          .hasSize(8)
          .allMatch(pile -> pile.runs().size() >= 16);
      long before = 0;
      for (int n = 0; n < keys; n += 5) {
        before = n == keys / 2 ? pagesRead : before; // By now each table's metadata has been read.
        int number = (int) (n * 7919L % keys);
        assertThat(store.get(key(number))).isEqualTo(smallValue(number));
      }
      return (pagesRead - before) / (keys / 10.0);
    }
  }

  /** Reads the buckets of every table, as the manual describes them. */
  private double bucketFill() {
    long used = 0;
    long all = 0;
    for (byte[] file : Maps.filterKeys(disk.files(), name -> name.endsWith(".table")).values()) {
      ByteBuffer table = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
      int trailer = file.length - 86;
      for (int bucket = 0; bucket < table.getInt(trailer + 16); bucket++, all += PAGE) {
        int at = (int) table.getLong(trailer) + bucket * PAGE;
        int count = table.getChar(at);
        used += count == 0 ? 0 : table.getChar(at + 8 + 3 * count - 2) & 0x7FFF;
      }
    }
    return (double) used / all;
  }

  @Test
  void aGetReadsOneBlockOrTwoWithFiltersOnDisk() {
    int keys = 240_000;
    try (Store store =
        Simulation.open(disk.storage(), options("memtable.size", "256K", "table.size", "1M"))) {
      for (int n = 0; n < keys; n++) {
        store.put(key(n), smallValue(n));
        if (n % 1000 == 0) {
          store.awaitIdle();
        }
      }
      settle(store);
    }
    double inMemory = pagesPerGet(keys, "1G");
    double onDisk = pagesPerGet(keys, "0");
    System.out.printf(
        "Blocks for a get: %.3f, or %.3f with filters on disk. Buckets are %.1f%% full.%n",
        inMemory, onDisk, 100 * bucketFill());
    assertThat(inMemory).isBetween(1.0, 1.1);
    assertThat(onDisk).isBetween(1.9, 2.1);
    assertThat(bucketFill()).isGreaterThan(0.9);
  }

  @Test
  void overwritesAndDeletesGiveTheirSpaceBackUnasked() {
    int keys = 30_000;
    try (Store store =
        Simulation.open(disk.storage(), options("memtable.size", "128K", "table.size", "128K"))) {
      for (int n = 0; n < 11 * keys; n++) {
        store.put(key(n % keys), value(n, 104));
      }
      settle(store);
      assertThat(size()).isLessThan((long) (1.6 * keys * 116));

      IntStream.range(keys / 100, keys).forEach(n -> store.delete(key(n)));
      settle(store);
      assertThat(size()).isLessThan(keys * 116 / 10);
    }
  }

  private long size() {
    return disk.files().values().stream().mapToLong(file -> file.length).sum();
  }

  @Test
  void siblingsDoNotFallDueTogether() {
    Seeds.once(
        seed -> {
          Multiset<Integer> splitsAfter = HashMultiset.create();
          AtomicInteger rootSplits = new AtomicInteger();
          new TreeSimulator(Map.of("strategy", "lsm-trie"), seed)
              .watch(
                  (tree, plan) -> {
                    int level = tree.levelOf(plan.inputs().get(0)).orElseThrow();
                    if (plan instanceof Plan.Merge merge && merge.outputs().size() == 8) {
                      assertThat(plan.inputs())
                          .allMatch(run -> tree.levelOf(run).orElseThrow() == level);
                      rootSplits.addAndGet(level == 0 ? 1 : 0);
                      splitsAfter.add(rootSplits.get(), level == 1 ? 1 : 0);
                    }
                  })
              .run(Load.SEQUENTIAL, 800, 1);
          assertThat(splitsAfter.size()).isGreaterThan(40);
          assertThat(splitsAfter.entrySet()).allMatch(moment -> moment.getCount() < 8);
          assertThat(splitsAfter.size()).isLessThan(3 * splitsAfter.elementSet().size());
        });
  }

  private static byte[] goldenValue(int n) {
    return n % 7 == 0 ? null : value(n, n % 50 == 1 ? 600 : n % 90);
  }

  /** Writes the store that holds the formats still. Run it from the module's folder. */
  public static void main(String[] arguments) {
    try (Store store =
        Store.open(
            GOLDEN,
            options("level0.trigger", "2", "lsm-trie.filter.memory", "0", "memtable.size", "1M"))) {
      IntStream.range(0, 700).forEach(n -> store.put(key(n), n % 7 == 0 ? key(n) : goldenValue(n)));
      store.flush();
      IntStream.range(0, 50).forEach(n -> store.delete(key(7L * n)));
      settle(store);
    }
    try (Store store = Store.open(GOLDEN, Options.from(Map.of("lsm-trie.tables", "sorted")))) {
      IntStream.range(50, 100).forEach(n -> store.delete(key(7L * n)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"intact", "damaged", "missing"})
  void aStoreOfTheFirstFormatOpensWholeWhateverBecameOfItsClusters(String clusters)
      throws IOException {
    List<Path> files = Folders.files(Folders.copy(GOLDEN, folder), ".cluster");
    assertThat(files).isNotEmpty();
    for (Path file : files) {
      if (clusters.equals("damaged")) {
        Folders.flipByte(file, PAGE + 20);
      } else if (clusters.equals("missing")) {
        Files.delete(file);
      }
    }
    try (Store store = Store.open(folder)) {
      IntStream.range(0, 700).forEach(n -> assertThat(store.get(key(n))).isEqualTo(goldenValue(n)));
      assertThat(Data.entries(store.scanUnordered())).hasSize(600);
    }
  }
}
