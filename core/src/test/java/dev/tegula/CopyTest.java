package dev.tegula;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tegula.testing.Data;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Checkpoints, conversions, bulk loads and read-only opens, on real files. */
@ExtendWith(NoLeaks.class)
class CopyTest {
  private static final Options READ_ONLY = Options.builder().readOnly(true).build();

  @TempDir Path folder;

  private static Iterator<Map.Entry<byte[], byte[]>> entries(IntStream numbers, int size) {
    return numbers.mapToObj(n -> Map.entry(key(n), value(n, size))).iterator();
  }

  @Test
  void everyCheckpointAmidTransfersHasTheRightTotal() throws IOException {
    int accounts = 1000;
    long[] acknowledged = new long[100];
    AtomicLong transfers = new AtomicLong();
    AtomicBoolean done = new AtomicBoolean();
    LongFunction<byte[]> padded =
        amount -> Arrays.copyOf(encode(amount), amount % 2 == 0 ? 8 : 300);
    try (Store store =
        Store.open(
            folder.resolve("source"), tiny("values.threshold", "100", "values.garbage", "0"))) {
      Threads.race(
          2,
          thread -> {
            try {
              for (Random random = new Random(1);
                  thread == 0 && !done.get();
                  transfers.incrementAndGet()) {
                int from = random.nextInt(accounts);
                int to = (from + 1 + random.nextInt(accounts - 1)) % accounts;
                store.write(
                    new WriteBatch()
                        .put(key(from), padded.apply(decode(store.get(key(from))) - 7))
                        .put(key(to), padded.apply(decode(store.get(key(to))) + 7))
                        .put(key(accounts), encode(transfers.get() + 1)));
              }
              for (int n = 0; thread == 1 && n < acknowledged.length; n++) {
                acknowledged[n] = transfers.get();
                store.checkpoint(folder.resolve("copy" + n));
              }
            } finally {
              done.set(true);
            }
          });
      assertThat(store.stats().compactions()).isPositive();
    }
    MoreFiles.deleteRecursively(folder.resolve("source"), RecursiveDeleteOption.ALLOW_INSECURE);
    for (int n = 0; n < acknowledged.length; n++) {
      try (Store copy = Store.open(folder.resolve("copy" + n), READ_ONLY)) {
        assertThat(
                IntStream.range(0, accounts)
                    .mapToLong(account -> decode(copy.get(key(account))))
                    .sum())
            .isZero();
        assertThat(decode(copy.get(key(accounts)))).isGreaterThanOrEqualTo(acknowledged[n]);
      }
    }
  }

  @Test
  void aCheckpointLinksTablesAndHoldsItsOwnLog() throws IOException {
    Path copy = folder.resolve("copy");
    try (Store store =
        Store.open(
            folder.resolve("source"),
            Options.builder().logDirectory(folder.resolve("log")).build())) {
      store.put(key(1), key(1));
      store.checkpoint(copy);
      assertThatThrownBy(() -> store.checkpoint(copy))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("empty or new");
      Path table = Folders.files(copy, ".table").get(0);
      assertThat(Files.isSameFile(table, folder.resolve("source").resolve(table.getFileName())))
          .isTrue();
      try (Store other = Store.open(copy)) {
        other.put(key(1), key(2));
        assertThat(Folders.files(copy, ".log")).hasSize(1);
      }
      assertThat(store.get(key(1))).isEqualTo(key(1));
    }
  }

  @Test
  void aReadOnlyOpenSeesTheLogAndChangesNoFile() throws IOException {
    Path killed = folder.resolve("killed");
    try (Store store = Store.open(folder.resolve("source"))) {
      IntStream.range(0, 2000).forEach(n -> store.put(key(n), value(n, 100)));
      assertThatThrownBy(() -> Store.open(folder.resolve("source"), READ_ONLY))
          .isInstanceOf(StoreLockedException.class);
      Files.delete(Folders.copy(folder.resolve("source"), killed).resolve("tegula.lock"));
    }
    Map<String, String> before = Folders.fingerprint(killed);
    try (Store store = Store.open(killed, tiny("read.only", "true"))) {
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(2000);
      store.verify();
      store.awaitIdle();
      store.checkpoint(folder.resolve("copy"));
      for (Runnable write :
          List.<Runnable>of(
              () -> store.delete(key(1)),
              store::flush,
              store::compact,
              store::sync,
              () -> store.load(entries(IntStream.of(1), 1)))) {
        assertThatIllegalStateException()
            .isThrownBy(write::run)
            .withMessageContaining("only for reading");
      }
    }
    assertThat(Folders.fingerprint(killed)).isEqualTo(before);
    try (Store copy = Store.open(folder.resolve("copy"))) {
      assertThat(Data.entries(copy.scan(KeyRange.all()))).hasSize(2000);
    }
    assertThatThrownBy(() -> Store.open(folder.resolve("none"), READ_ONLY))
        .hasMessageContaining("no store");
    assertThat(folder.resolve("none")).doesNotExist();
  }

  @Test
  void aConversionThatIsCutShortNeverOpensAsIfWhole() {
    SimulatedDisk target = new SimulatedDisk();
    Random random = new Random(1);
    List<SimulatedDisk> cuts = new ArrayList<>();
    target.observe((operation, name) -> cuts.add(target.afterPowerCut(random)));
    try (Store store = Store.open(folder)) {
      store.load(entries(IntStream.range(0, 1000), 100));
      Stores.convert(store, target.storage(), new SeededScheduler(0, () -> {}), tiny(), 1);
    }
    cuts.add(target.afterPowerCut(random));
    Set<String> outcomes = new HashSet<>();
    for (SimulatedDisk cut : cuts) {
      try (Store copy = Simulation.open(cut.storage(), READ_ONLY)) {
        outcomes.add(Data.entries(copy.scanUnordered()).size() + " keys");
      } catch (StoreException e) {
        outcomes.add(e.getMessage().replaceAll(".*(no store|cut short).*", "$1"));
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder("no store", "cut short", "1000 keys");
  }

  @Test
  void aLoadWritesEachByteOnceAndAppearsAtOnce() {
    int count = 20_000;
    try (Store store = Store.open(folder, tiny("table.size", "1M"))) {
      store.put(key(0), key(0));
      Snapshot before = store.snapshot();
      store.load(
          Iterators.transform(
              entries(IntStream.range(0, count), 500),
              entry -> {
                assertThat(store.get(key(0))).isEqualTo(key(0));
                return entry;
              }));
      store.awaitIdle();
      assertThat(store.stats().writeAmplification()).isBetween(1.0, 1.4);
      assertThat(store.get(key(0))).isEqualTo(value(0, 500));
      assertThat(Data.entries(before.scan(KeyRange.all()))).hasSize(1);
    }
  }

  @Test
  void aLoadThatIsOutOfOrderLeavesNothing() throws IOException {
    try (Store store = Store.open(folder, tiny())) {
      assertThatIllegalArgumentException()
          .isThrownBy(
              () ->
                  store.load(
                      entries(IntStream.concat(IntStream.range(0, 1000), IntStream.of(999)), 100)))
          .withMessageContaining("number 1001");
      assertThat(store.get(key(0))).isNull();
      assertThat(Folders.files(folder, ".table")).isEmpty();
    }
  }

  @Test
  void closingEndsALoadCleanly() {
    Store store = Store.open(folder, tiny());
    CountDownLatch begun = new CountDownLatch(1000);
    Threads.race(
        2,
        thread -> {
          if (thread == 0) {
            assertThatIllegalStateException()
                .isThrownBy(
                    () ->
                        store.load(
                            entries(
                                IntStream.range(0, 900_000_000).peek(n -> begun.countDown()), 10)));
          } else {
            begun.await();
            store.close();
          }
        });
    try (Store reopened = Store.open(folder)) {
      assertThat(reopened.get(key(0))).isNull();
    }
  }
}
