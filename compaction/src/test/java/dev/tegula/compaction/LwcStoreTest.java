package dev.tegula.compaction;

import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The LWC-tree's files. */
@ExtendWith(NoLeaks.class)
class LwcStoreTest {
  private static final Path GOLDEN = Path.of("src/test/resources/formats/1");

  @TempDir Path folder;

  private static Options options(String... more) {
    return tiny(more).toBuilder().strategy("lwc").build();
  }

  private static void load(Store store, int keys, int version) {
    for (long n = 0; n < keys; n++) {
      store.put(key(n * 7919 % keys), value(n * 7919 % keys + version, 100));
    }
    store.flush();
    store.awaitIdle();
  }

  @Test
  void aFileThatACopyMayHaveIsNeverAppendedTo() throws IOException {
    Path original = folder.resolve("store");
    try (Store store = Store.open(original, options())) {
      load(store, 2000, 0);
      store.checkpoint(folder.resolve("copy"));
      assertUnchangedByWrites(store, tableSizes(original));
    }
    // Measured while it is closed, since a compaction may begin a new file as soon as it opens.
    Map<Path, Long> sizes = tableSizes(original);
    try (Store store = Store.open(original, options())) {
      assertUnchangedByWrites(store, sizes);
    }
  }

  private static Map<Path, Long> tableSizes(Path folder) throws IOException {
    return Maps.toMap(Folders.files(folder, ".table"), file -> file.toFile().length());
  }

  private static void assertUnchangedByWrites(Store store, Map<Path, Long> sizes) {
    load(store, 500, 1);
    assertThat(Maps.filterKeys(sizes, Files::exists))
        .isNotEmpty()
        .allSatisfy((file, size) -> assertThat(file).hasSize(size));
  }

  /** Counts, job by job, the bytes read from what a file held before the job appended to it. */
  private static final class Tap implements InvocationHandler {
    private record Read(String name, long position, int length) {}

    final Storage storage = new SimulatedDisk().storage();
    final List<Read> reads = new ArrayList<>();
    final Map<String, Long> children = new HashMap<>();
    long appends;
    long fromChildren;
    long fromOthers;

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
      if (method.getName().equals("open")) {
        return tapped((String) arguments[0]);
      } else if (method.getName().equals("reopen")) {
        try (ReadableFile file = storage.open((String) arguments[0])) {
          children.putIfAbsent((String) arguments[0], file.size());
        }
      } else if (method.getName().equals("syncNames")) {
        commit();
      }
      return method.invoke(storage, arguments);
    }

    private ReadableFile tapped(String name) {
      ReadableFile file = storage.open(name);
      return Reflection.newProxy(
          ReadableFile.class,
          (proxy, method, arguments) -> {
            assertThat(method.getName()).isNotEqualTo("map");
            if (method.getName().equals("read")) {
              reads.add(new Read(name, (long) arguments[0], (int) arguments[3]));
            }
            return method.invoke(file, arguments);
          });
    }

    private void commit() {
      for (Read read : children.isEmpty() ? List.<Read>of() : reads) {
        fromChildren += read.position < children.getOrDefault(read.name, 0L) ? read.length : 0;
        fromOthers += children.containsKey(read.name) ? 0 : read.length;
      }
      appends += children.size();
      children.clear();
      reads.clear();
    }
  }

  @Test
  void aCompactionReadsNoByteOfAnyChild() {
    Tap tap = new Tap();
    try (Store store =
        Simulation.open(
            Reflection.newProxy(Storage.class, tap), options("read.mode", "positional"))) {
      load(store, 20_000, 0);
    }
    assertThat(tap.appends).isGreaterThan(200);
    assertThat(tap.fromOthers).isGreaterThan(20_000 * 100);
    assertThat(tap.fromChildren).isZero();
  }

  @Test
  void aGetReadsOneBlockUnlessAFilterErrs() {
    Tap tap = new Tap();
    try (Store store =
        Simulation.open(
            Reflection.newProxy(Storage.class, tap), options("read.mode", "positional"))) {
      load(store, 20_000, 0);
      assertThat(entries(store.scan(KeyRange.all()))).hasSize(20_000);
      tap.reads.clear();
      IntStream.range(0, 20_000)
          .forEach(n -> assertThat(store.get(key(n))).isEqualTo(value(n, 100)));
      assertThat((long) tap.reads.size())
          .isEqualTo(20_000 + store.stats().filterFalsePositives())
          .isLessThan(25_000);
    }
  }

  @Test
  void anAppendThatFailsIsTakenBack() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Store store =
        Simulation.open(disk.storage(), options("level.base", "1M", "table.size", "128K"))) {
      load(store, 2000, 0);
      Set<String> hosts = disk.files().keySet();
      Map<String, Integer> before =
          Map.copyOf(Maps.transformValues(disk.files(), bytes -> bytes.length));
      AtomicInteger failures = new AtomicInteger();
      disk.observe(
          (operation, name) -> {
            if (operation == SimulatedDisk.Operation.SYNC
                && name.endsWith(".table")
                && hosts.contains(name)) {
              failures.incrementAndGet();
              throw new StoreException("A simulated failure.");
            }
          });
      assertThatThrownBy(() -> load(store, 2000, 1)).hasMessageContaining("simulated");
      assertThat(failures).hasPositiveValue();
      disk.files()
          .forEach(
              (name, bytes) -> {
                if (name.endsWith(".table") && hosts.contains(name)) {
                  assertThat(bytes.length)
                      .isLessThanOrEqualTo((before.get(name) + 4095) / 4096 * 4096);
                }
              });
    }
  }

  @Test
  void takesBackAFileThatAnotherStrategySplitBetweenLevels() {
    SimulatedDisk disk = new SimulatedDisk();
    Random random = new Random(1);
    long next = 0;
    for (int round = 0; round < 12; round++) {
      Options options =
          options("strategy.change", "true").toBuilder()
              .strategy(round % 2 == 0 ? "lwc" : "leveled")
              .build();
      try (Store store = Simulation.open(disk.storage(), options)) {
        for (long end = next + 3000; next < end; next++) {
          store.put(key(next + random.nextInt(300)), value(next, 100));
        }
        store.awaitIdle();
        assertThat(store.stats().failures()).isZero();
      }
    }
  }

  @Test
  void smallNeighboursAreJoined() {
    try (Store store =
        Simulation.open(
            new SimulatedDisk().storage(),
            options("table.size", "1M", "level.base", "4M", "level0.trigger", "1"))) {
      for (int n = 0; n < 200; n++) {
        store.put(key(n), value(n, 100));
        store.flush();
      }
      store.awaitIdle();
      assertThat(store.stats().levelRuns(1)).isBetween(1, 12);
    }
  }

  @Test
  void deletedKeysGiveTheirSpaceBackUnasked() throws IOException {
    try (Store store = Store.open(folder, options("level.growth", "10"))) {
      load(store, 20_000, 0);
      long full = Folders.size(folder);
      for (int pass = 0; pass < 3; pass++) {
        LongStream.range(0, 20_000).forEach(n -> store.delete(key(n * 7919 % 20_000)));
      }
      store.flush();
      store.awaitIdle();
      assertThat(Folders.size(folder)).isLessThan(full / 2);
    }
  }

  @Test
  void aStoreWithAppendedRunsInTheFirstFormatOpens() throws IOException {
    try (Store store = Store.open(Folders.copy(GOLDEN, folder))) {
      assertThat(store.stats().levelRuns(1)).isGreaterThan(Folders.files(folder, ".table").size());
      IntStream.range(0, 20)
          .forEach(
              n -> assertThat(store.get(key(n))).isEqualTo(value(n + (n % 2 == 0 ? 1 : 0), 100)));
    }
  }

  /** Writes that store. A released format's store is never written again. */
  public static void main(String[] arguments) {
    try (Store store = Store.open(GOLDEN, options("level0.trigger", "1"))) {
      load(store, 20, 0);
      for (int round = 0; round < 2; round++) {
        IntStream.range(5 * round, 5 * round + 5)
            .forEach(n -> store.put(key(2L * n), value(2L * n + 1, 100)));
        store.flush();
        store.awaitIdle();
      }
    }
  }

  @Test
  void aFailedAppendDoesNotStopWritesWhereMappedFilesCannotBeTruncated() {
    SimulatedDisk disk = new SimulatedDisk();
    disk.applyWindowsRules();
    Simulation.Opened opened =
        Simulation.openWithTime(disk.storage(), options("level.base", "1M", "table.size", "128K"));
    try (Store store = opened.store()) {
      load(store, 2000, 0);
      assertLoaded(store, 2000, 0); // This maps the tables.
      Set<String> hosts = disk.files().keySet();
      disk.observe(
          (operation, name) -> {
            if (operation == SimulatedDisk.Operation.SYNC
                && name.endsWith(".table")
                && hosts.contains(name)) {
              disk.observe((later, any) -> {});
              throw new StoreException("A simulated failure.");
            }
          });
      assertThatThrownBy(() -> load(store, 2000, 1)).hasMessageContaining("simulated");
      opened.letPass().accept(Duration.ofSeconds(5));
      load(store, 2000, 2);
      assertLoaded(store, 2000, 2);
      store.verify();
    }
  }

  private static void assertLoaded(Store store, int keys, int version) {
    LongStream.range(0, keys)
        .forEach(n -> assertThat(store.get(key(n))).isEqualTo(value(n + version, 100)));
  }
}
