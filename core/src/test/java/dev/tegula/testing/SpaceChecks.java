package dev.tegula.testing;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tegula.Backup;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.StoreFullException;
import dev.tegula.Stores;
import dev.tegula.WriteBatch;
import dev.tegula.internal.version.TreeState;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Checks that a store gives space back, does not waste writes, and outlasts a full disk. */
final class SpaceChecks {
  private static final int LARGE = 32 << 10;

  private final SimulatedDisk disk = new SimulatedDisk();
  private final ManualClock clock = new ManualClock();
  private final Map<String, String> fixed;
  private final Medium medium;
  private final SeededScheduler scheduler;
  private final Random random;

  SpaceChecks(long seed, Map<String, String> fixed, Medium medium) {
    this.fixed = fixed;
    this.medium = medium;
    this.scheduler = new SeededScheduler(seed, () -> {});
    this.random = new Random(seed);
  }

  private Store open(String... pairs) {
    Options.Builder options =
        Options.builder()
            .clock(clock)
            .memtableSize(128 << 10)
            .tableSize(64 << 10)
            .levelBase(256 << 10)
            .valuesSegment(128 << 10);
    fixed.forEach(options::set);
    for (int i = 0; i < pairs.length; i += 2) {
      options.set(pairs[i], pairs[i + 1]);
    }

    return Stores.open(medium.over(disk.storage(), random), scheduler, options.build());
  }

  private static long size(Store store) {
    return Stores.state(store).bytes();
  }

  /**
   * A hashed table is rounded up to whole buckets, which adds up when tiny zones cut it into
   * hundreds.
   */
  private static long paddingOf(Store store) {
    return Stores.order(store).isHashed() ? Stores.tree(store).runs().count() * 4096L : 0;
  }

  /**
   * Each large value is written with many small ones. The peak late in the run must be no higher.
   */
  void diskUseLevelsOff(String threshold) {
    int documents = 100;
    long live = 0;
    long[] peaks = new long[3];
    long padding = 0;
    try (Store store = open("values.threshold", threshold)) {
      for (int i = 0; i < peaks.length * 5 * documents; i++) {
        int id = i < documents ? i : random.nextInt(documents);
        WriteBatch batch = new WriteBatch().put(key(id), value(i, 600 + id * 150));
        IntStream.rangeClosed(1, 10)
            .forEach(n -> batch.put(key((long) n * documents + id), new byte[20]));
        store.write(batch);
        live += i < documents ? 600 + id * 150 + 10 * 32 : 0;
        int period = i / (5 * documents);
        peaks[period] = Math.max(peaks[period], size(store));
        padding = Math.max(padding, paddingOf(store));
      }
      assertThat(peaks[2])
          .as("the late peak of disk use, after %s", Arrays.toString(peaks))
          .isLessThan(Math.max(peaks[0], peaks[1]) * 3 / 2)
          .isLessThan(live * 6 + padding);
      if (!threshold.equals("off")) {
        store.flush();
        store.awaitIdle();
        Stats stats = store.stats();
        assertThat(stats.liveValueBytes())
            .as("live values")
            .isCloseTo(live - documents * 10L * 32, withinPercentage(3));
        assertThat(stats.deadValueBytes()).as("dead values").isLessThan(stats.liveValueBytes() / 2);
      }
    }
  }

  /** One key in a hundred of a settled store is overwritten between two backups. */
  void nextBackupIsSmall(String threshold) {
    int keys = 2000;
    SimulatedDisk backups = new SimulatedDisk();
    try (Store store = open("values.threshold", threshold)) {
      IntStream.range(0, keys).forEach(i -> store.put(key(i * 7919L % keys), value(i, 200)));
      store.compact();
      store.awaitIdle();
      Stores.backUp(store, backups.storage());
      random.ints(keys / 100, 0, keys).forEach(i -> store.put(key(i), value(-i, 200)));
      Backup next = Stores.backUp(store, backups.storage());
      assertThat(next.copiedBytes())
          .as("bytes copied by the next backup")
          .isPositive()
          .isLessThan(next.bytes() / 10);
    }
  }

  /** A few large values among many small ones die in one of several ways. */
  void deadLargeValuesGo(String threshold, String death) {
    try (Store store =
        open("values.threshold", threshold, "memtable.size", "4M", "table.size", "1M")) {
      fill(store);
      store.flush();
      store.awaitIdle();
      long before = size(store);

      List<byte[]> large = IntStream.range(0, 40).mapToObj(i -> key(25L * i)).toList();
      switch (death) {
        case "delete" -> large.forEach(store::delete);
        case "overwrite" -> large.forEach(key -> store.put(key, key));
        case "range" -> large.forEach(key -> store.deleteRange(KeyRange.prefix(key)));
        case "delete under a snapshot" -> {
          store.deleteRange(KeyRange.all());
          store.compact();
          fill(store);
          try (Snapshot held = store.snapshot()) {
            large.forEach(store::delete);
            store.flush();
            assertThat(held.get(key(0))).hasSize(LARGE);
          }
        }
        case "load" -> store.load(large.stream().map(key -> Map.entry(key, key)).iterator());
        default -> clock.advance(Duration.ofDays(2));
      }
      scheduler.runFor(Duration.ofSeconds(15));
      assertThat(size(store))
          .as("the size after a %s of the large values", death)
          .isLessThan(before / 3);
      assertThat(store.get(key(1))).isEqualTo(value(1, 30));
    }
  }

  private static void fill(Store store) {
    for (int i = 0; i < 1000; i++) {
      boolean large = i % 25 == 0;
      store.put(key(i), value(i, large ? LARGE : 30), Duration.ofDays(large ? 1 : 1000));
    }
  }

  /**
   * A tombstone is nearly as large as what it deletes, so the room for deletes is used many times
   * over.
   */
  void tinyEntriesCanBeDeletedFromAFullDisk() {
    disk.reportSpace(true);
    disk.limitSpace(2 << 20);
    try (Store store = open("values.threshold", "off")) {
      int count = 0;
      while (tryTo(scattered(count), key -> store.put(key, key))) {
        count++;
      }
      IntStream.range(0, count).forEach(i -> store.delete(scattered(i)));
      scheduler.runFor(Duration.ofSeconds(10));
      store.put(key(0), value(0, 200_000));
    }
  }

  /** Reads go on, and a snapshot keeps garbage of every kind. */
  void idleStoreWritesNothing(String threshold) {
    try (Store store = open("values.threshold", threshold)) {
      IntStream.range(0, 3000)
          .forEach(
              i ->
                  store.put(
                      key(i),
                      value(i, i % 100 == 0 ? LARGE : 30),
                      Duration.ofSeconds(i % 3 == 0 ? 10 : 100_000)));
      try (Snapshot held = store.snapshot()) {
        IntStream.range(0, 3000).filter(i -> i % 400 < 200).forEach(i -> store.delete(key(i)));
        store.deleteRange(KeyRange.atLeast(key(2500)));
        clock.advance(Duration.ofSeconds(20));
        requireRest(store, "while a snapshot is open");
        assertThat(held.get(key(0))).isNotNull();
      }
      requireRest(store, "once the snapshot is closed");
    }
  }

  private void requireRest(Store store, String when) {
    // The scans cross six deleted stretches. Each is purged in turn, with a pause of some seconds.
    readFor(store, 60);
    long written = store.stats().bytesWritten();
    readFor(store, 20);
    assertThat(store.stats().bytesWritten())
        .as("bytes written by a store that is only read, " + when)
        .isEqualTo(written);
  }

  private void readFor(Store store, int seconds) {
    for (int second = 0; second < seconds; second++) {
      for (int i = 0; i < 90 && !Stores.order(store).isHashed(); i++) {
        try (Cursor cursor = store.scan(KeyRange.atLeast(key(random.nextInt(6) * 400L)))) {
          assertThat(cursor.next()).isTrue();
        }
      }
      assertThat(store.get(key(1))).isNull();
      scheduler.runFor(Duration.ofSeconds(1));
    }
  }

  void reopeningLeavesFewFiles(String threshold, int opens) {
    for (int i = 0; i < opens; i++) {
      try (Store store =
          open(
              "values.threshold",
              threshold,
              "table.size",
              "4M",
              "level.base",
              "32M",
              "values.segment",
              "16M")) {
        if (i % 2 == 0) {
          store.put(key(i * 37 % 120), value(i, 100));
        } else {
          store.load(List.of(Map.entry(key(i * 37 % 120), value(i, 100))).iterator());
        }
        TreeState state = Stores.state(store).defaultTree();
        assertThat(state.runs().size() + state.blobs().size())
            .as("files after %d opens", i)
            .isLessThan(48);
      }
    }
  }

  void lightFlushesRewriteLittle() {
    try (Store store = open("values.threshold", "off", "table.size", "4M", "level.base", "8M")) {
      IntStream.range(0, 15_000).forEach(i -> store.put(key(i), value(i, 100)));
      store.compact();
      store.awaitIdle(); // A strategy may still join the tables that the compaction left.
      long before =
          store.stats().bytesWritten(Stats.Cause.COMPACTION)
              + store.stats().bytesWritten(Stats.Cause.RELOCATION);
      for (int i = 0; i < 40; i++) {
        IntStream.of(i, 7000 + i, 14_900 + i).forEach(n -> store.put(key(n), key(n)));
        store.flush();
        store.awaitIdle();
      }
      long after =
          store.stats().bytesWritten(Stats.Cause.COMPACTION)
              + store.stats().bytesWritten(Stats.Cause.RELOCATION);
      assertThat(after - before)
          .as("bytes compacted for 120 small puts")
          .isLessThan(size(store) / 4);
    }
  }

  /** The store fills its disk, or another program does so behind its back. */
  void deletesFreeAFullDisk(String threshold, boolean byRange, boolean byAnother) {
    disk.reportSpace(true);
    disk.limitSpace(3 << 20);
    int count = 0;
    try (Store store =
        open(
            "values.threshold",
            threshold,
            "memtable.size",
            "2M",
            "table.size",
            "512K",
            "level.base",
            "8M")) {
      for (;
          tryTo(scattered(count), key -> store.put(key, value(random.nextLong(), 1000)));
          count++) {
        if (byAnother && count == 500) {
          store.awaitIdle();
          disk.limitSpace(0);
        }
      }
    }
    assertThat(count).as("puts that a disk of 3 MiB took").isGreaterThan(byAnother ? 499 : 1200);

    try (Store store = open("memtable.size", "2M", "table.size", "512K", "level.base", "8M")) {
      if (byRange) {
        store.deleteRange(KeyRange.all());
      } else {
        IntStream.range(0, count).filter(i -> i % 8 > 0).forEach(i -> store.delete(scattered(i)));
      }
      scheduler.runFor(Duration.ofSeconds(10));
      IntStream.range(0, count / 8).forEach(i -> store.put(key(i), value(i, 1000)));
      assertThat(store.get(scattered(0)) == null).isEqualTo(byRange);
    }
  }

  private static byte[] scattered(long n) {
    return Data.encode(n * 0x9E3779B97F4A7C15L);
  }

  private static boolean tryTo(byte[] key, Consumer<byte[]> write) {
    try {
      write.accept(key);
      return true;
    } catch (StoreFullException e) {
      return false;
    }
  }
}
