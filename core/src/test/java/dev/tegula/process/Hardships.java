package dev.tegula.process;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.primitives.Bytes;
import com.google.common.reflect.ClassPath;
import dev.tegula.CorruptionException;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.internal.util.DirectLimit;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.testing.Data;
import dev.tegula.testing.Folders;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What {@link HardshipTest} runs, each in a JVM of its own under some limit. */
public final class Hardships {
  private Hardships() {}

  /** Classes in a jar need no descriptor to load, but in a build these are in a folder. */
  private static void loadEveryClass() throws IOException {
    ClassPath.from(Hardships.class.getClassLoader()).getAllClasses().stream()
        .filter(
            type ->
                type.getName().startsWith("dev.tegula.")
                    && !type.url().toString().contains("test-classes"))
        .forEach(type -> assertThat(type.load()).isNotNull());
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[1]);
    switch (arguments[0]) {
      case "disk" -> fillTheDisk(folder);
      case "descriptors" -> takeEveryDescriptor(folder, arguments[2]);
      case "follow" -> followTooManyFiles(folder);
      case "heap" -> fillTheHeap(folder);
      case "direct" -> shareDirectMemory(folder);
      case "metadata" -> outgrowDirectMemory(folder);
      case "truncate" -> truncateTables(folder);
      case "collect" -> collectLargeValues(folder);
      case "blocks" -> readLargeBlocks(folder);
      case "stores" -> writeToManyStores(folder);
      case "crash" -> writeAndHalt(folder);
      case "recover" -> recover(folder);
      case "gather" -> writeALargeTable(folder);
      default -> throw new IllegalArgumentException(arguments[0]);
    }
    System.out.print("survived");
  }

  private static void put(Store store, int i) {
    store.put(key(i * 7919L % 1_000_003), value(i, 100));
  }

  private static void verify(Store store, int count) {
    IntStream.range(0, count)
        .forEach(i -> assertThat(store.get(key(i * 7919L % 1_000_003))).isEqualTo(value(i, 100)));
  }

  /** Writes until refused, and returns the number of the write that was. */
  private static int putUntilRefused(
      Store store, int from, Class<? extends StoreException> refusal) {
    for (int i = from; ; i++) {
      int next = i;
      Throwable thrown = catchThrowable(() -> put(store, next));
      if (thrown != null) {
        assertThat(thrown).isInstanceOf(refusal);
        return i;
      }
    }
  }

  private static void putPatiently(Store store, int from, int to) throws InterruptedException {
    int refusals = 0;
    for (int i = from; i < to; ) {
      try {
        put(store, i);
        i++;
      } catch (StoreException e) {
        assertThat(++refusals).as("refusals, the last being %s", e).isLessThan(300);
        Thread.sleep(100);
      }
    }
  }

  private static void fillTheDisk(Path folder) throws Exception {
    Path ballast = folder.resolve("ballast");
    Options options = tiny("memtable.size", "128K", "table.size", "64K", "level.base", "256K");
    int written = 0;
    for (int round = 0; round < 6; round++) {
      Store store = Store.open(folder.resolve("store"), options);
      putPatiently(store, written, written += 100);
      store.awaitIdle();
      Files.write(ballast, new byte[(int) (folder.toFile().getUsableSpace() - round * 70_000L)]);
      written = putUntilRefused(store, written, StoreFullException.class);
      verify(store, written);
      if (round % 2 == 0) {
        store.close();
        store = Store.open(folder.resolve("store"), options);
        verify(store, written);
      }
      Files.delete(ballast);
      putPatiently(store, written, written += 1000);
      verify(store, written);
      store.close();
    }
  }

  private static void takeEveryDescriptor(Path folder, String readMode) throws Exception {
    loadEveryClass();
    try (Store store =
        Store.open(folder, tiny("table.size", "1", "level0.trigger", "1", "read.mode", readMode))) {
      putPatiently(store, 0, 1000);
      store.compact();
      verify(store, 1000);
      assertThat(Folders.files(folder, ".table")).hasSize(1000);

      List<InputStream> taken = new ArrayList<>();
      assertThatThrownBy(
              () -> {
                while (taken.size() < 1000) {
                  taken.add(new FileInputStream("/dev/null"));
                }
              })
          .isInstanceOf(IOException.class);
      int written = putUntilRefused(store, 1000, StoreException.class);
      for (InputStream stream : taken) {
        stream.close();
      }

      putPatiently(store, written, written + 100);
      verify(store, written + 100);
    }
  }

  private static void followTooManyFiles(Path folder) throws InterruptedException {
    try (Store store = Store.open(folder, tiny("table.size", "1", "level0.trigger", "1"))) {
      putPatiently(store, 0, 30);
      store.compact();
      try (Store follower = Store.follow(folder)) {
        putPatiently(store, 30, 200);
        store.compact();
        assertThatThrownBy(follower::refresh)
            .isInstanceOf(StoreException.class)
            .hasMessageContaining("ulimit -n");
        verify(follower, 30);
      }
      assertThatThrownBy(() -> Store.follow(folder)).hasMessageContaining("ulimit -n");
      store.deleteRange(KeyRange.all());
      store.compact();
      Store.follow(folder).close();
    }
  }

  private static void fillTheHeap(Path folder) throws Exception {
    loadEveryClass(); // Loading a class takes heap.
    try (Store store = Store.open(folder, tiny("memtable.size", "256K"))) {
      putPatiently(store, 0, 30_000);

      hogTheHeap();
    }
    try (Store store = Store.open(folder)) {
      verify(store, 30_000);
      store.compact();
    }
  }

  private static void hogTheHeap() {
    Object[] hoard = null;
    LockSupport.parkNanos(1); // Linking the call takes heap.
    for (int refusals = 0; refusals < 30; ) {
      try {
        hoard = new Object[] {hoard, new byte[refusals == 0 ? 4096 : 0]};
      } catch (OutOfMemoryError e) {
        refusals++;
        LockSupport.parkNanos(10_000_000);
      }
    }
  }

  /** One segment is four times the heap. */
  private static void collectLargeValues(Path folder) {
    int size = 512 << 10;
    try (Store store =
        Store.open(
            folder, Options.builder().valuesThreshold(512).valuesSegment(256 << 20).build())) {
      IntStream.range(0, 500).forEach(i -> store.put(key(i), value(i, size)));
      store.flush();
      IntStream.range(0, 500).filter(i -> i % 5 < 3).forEach(i -> store.delete(key(i)));
      store.flush();
      store.awaitIdle();
      assertThat(store.stats().bytesWritten(Stats.Cause.RELOCATION)).isGreaterThan(200L * size);
      IntStream.range(0, 500)
          .forEach(
              i ->
                  assertThat(Arrays.equals(store.get(key(i)), i % 5 < 3 ? null : value(i, size)))
                      .isTrue());
    }
  }

  /** One at a time the blocks fit in the heap, but not one for each thread that has read. */
  private static void readLargeBlocks(Path folder) {
    int size = 6 << 20;
    try (Store store = Store.open(folder, Options.from(Map.of("read.mode", "positional")))) {
      store.put(key(0), new byte[size]);
      store.flush();
      for (int i = 0; i < 32; i++) {
        CompletableFuture<Integer> length =
            CompletableFuture.supplyAsync(
                () -> store.get(key(0)).length, get -> new Thread(get).start());
        assertThat(length.join()).isEqualTo(size);
      }
    }
  }

  private static void writeALargeTable(Path folder) {
    try (Storage storage = Storage.directory(folder)) {
      storage.lock();
      try (WritableFile file = storage.create("table", new Placement.Table(0))) {
        byte[] piece = new byte[64 << 10];
        IntStream.range(0, 64).forEach(i -> file.append(piece, 0, piece.length));
        assertThat(ByteBuffer.allocateDirect(19 << 20).get(0)).isZero();
      }
    }
  }

  /** The store finds less direct memory than it was told to use. */
  private static void shareDirectMemory(Path folder) {
    ByteBuffer taken = ByteBuffer.allocateDirect(14 << 20);
    try (Store store = Store.open(folder, Options.builder().memtableSize(16 << 20).build())) {
      IntStream.range(0, 100_000).forEach(i -> put(store, i));
      verify(store, 100_000);
      assertThat(store.stats().stalls(Stats.Stall.MEMTABLES)).isPositive();
    }
    assertThat(taken.get(0)).isZero();
  }

  /** Together the stores' memtables would need several times the direct memory there is. */
  private static void writeToManyStores(Path folder) {
    List<Store> stores =
        IntStream.range(0, 12).mapToObj(i -> Store.open(folder.resolve("store" + i))).toList();
    IntStream.range(0, 100_000).forEach(i -> stores.get(i % 12).put(key(i), value(i, 300)));
    stores.forEach(Store::flush);

    // A flush must work, on a new thread too, when the application has taken all that is left.
    stores.get(0).put(key(0), key(1));
    stores.get(0).awaitIdle();
    ByteBuffer taken = ByteBuffer.allocateDirect((int) DirectLimit.free() - 1000);
    CompletableFuture.runAsync(
            () -> stores.get(0).load(List.of(Map.entry(key(1), value(1, 500_000))).iterator()),
            load -> new Thread(load).start())
        .join();
    assertThat(stores.get(0).get(key(0))).isEqualTo(key(1));
    assertThat(taken.get(0)).isZero();
  }

  private static void writeAndHalt(Path folder) {
    Store store = Store.open(folder);
    IntStream.range(0, 100_000).forEach(i -> put(store, i));
    store.put(key(-1), value(-1, 10 << 20));
    System.out.print("survived");
    System.out.flush();
    Runtime.getRuntime().halt(0);
  }

  /** The log, and even its last batch, is larger than all direct memory. */
  private static void recover(Path folder) {
    for (boolean readOnly : List.of(true, false)) {
      try (Store store = Store.open(folder, Options.builder().readOnly(readOnly).build())) {
        verify(store, 100_000);
        assertThat(Arrays.equals(store.get(key(-1)), value(-1, 10 << 20))).isTrue();
      }
    }
  }

  /** Long keys make the tables' indexes exceed all the direct memory there is. */
  private static void outgrowDirectMemory(Path folder) {
    Map<String, String> options =
        Map.of("read.mode", "positional", "memtable.size", "1M", "table.size", "1M");
    IntFunction<byte[]> keys = i -> Bytes.concat(key(i / 2), new byte[2000], key(i));
    try (Store store = Store.open(folder, Options.from(options))) {
      IntStream.range(0, 20_000).forEach(i -> store.put(keys.apply(i), value(i, 4000)));
    }
    // The application now leaves less direct memory than the table cache would fill.
    ByteBuffer taken = ByteBuffer.allocateDirect(10 << 20);
    try (Store store = Store.open(folder, Options.from(options))) {
      IntStream.range(0, 20_000)
          .forEach(i -> assertThat(store.get(keys.apply(i))).isEqualTo(value(i, 4000)));
    }
    assertThat(taken.get(0)).isZero();
  }

  /** Reads first until the paths are compiled, since compiled code meets a fault differently. */
  private static void truncateTables(Path folder) throws IOException {
    for (int round = 0; round < 12; round++) {
      try (Store store = Store.open(folder.resolve("store" + round))) {
        IntStream.range(0, 20_000).forEach(i -> put(store, i));
        store.flush();
        IntStream.range(0, round).forEach(pass -> Data.entries(store.scan(KeyRange.all())));
        verify(store, round * 1500);
        List<byte[]> many = LongStream.range(0, 40).mapToObj(n -> key(n * 7919)).toList();
        IntStream.range(0, round * 50).forEach(pass -> store.getAll(many));
        Cursor cursor = store.scan(KeyRange.all());
        cursor.next();
        try (RandomAccessFile table =
            new RandomAccessFile(
                Folders.files(folder.resolve("store" + round), ".table").get(0).toFile(), "rw")) {
          table.setLength(round % 3 * 500_000L);
        }
        for (int i = 0; i < 300; i++) {
          long n = i;
          assertThatThrownBy(() -> store.get(key(n * 7919 % 1_000_003)))
              .isInstanceOf(CorruptionException.class)
              .hasMessageContaining(".table");
        }
        assertThatThrownBy(() -> store.getAll(many)).isInstanceOf(CorruptionException.class);
        assertThatThrownBy(cursor::value).isInstanceOf(CorruptionException.class);
        assertThatThrownBy(cursor::next).isInstanceOf(CorruptionException.class);
        assertThatThrownBy(() -> store.scanReverse(KeyRange.all()).next())
            .isInstanceOf(CorruptionException.class);
        put(store, 0);
        store.compact();
        assertThat(store.stats().damagedFiles()).isOne();
        verify(store, 1);
      }
    }
  }
}
