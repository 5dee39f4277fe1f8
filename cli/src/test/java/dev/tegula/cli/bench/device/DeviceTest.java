package dev.tegula.cli.bench.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceTest {
  /** A megabyte a second, so that a byte takes a microsecond. */
  private static final DeviceModel MODEL =
      new DeviceModel(1e6, 1e6, 5_000_000, 1, 3_000_000, 64 << 10);

  private static final class ManualTimer implements Device.Timer {
    long time;

    @Override
    public long now() {
      return time;
    }

    @Override
    public void sleepUntil(long due) {
      time = Math.max(time, due);
    }
  }

  @TempDir Path folder;
  private final ManualTimer timer = new ManualTimer();

  private long micros(Runnable work) {
    long start = timer.time;
    work.run();
    return (timer.time - start) / 1000;
  }

  private Storage storage(long cacheBytes) {
    Storage storage =
        new ModelledStorage(Storage.directory(folder), new Device(MODEL, timer), cacheBytes);
    storage.lock();
    return storage;
  }

  private static void write(Storage storage, String name, int size) {
    try (WritableFile file = storage.create(name, new Placement.Table(0))) {
      file.append(new byte[size], 0, size);
      file.flush();
      file.sync();
    }
  }

  @Test
  void onlyATransferThatContinuesTheLastAvoidsASeek() {
    Device device = new Device(MODEL, timer);

    assertThat(micros(() -> device.read(1, 0, 100))).isEqualTo(5100);
    assertThat(micros(() -> device.read(1, 100, 100))).isEqualTo(100);
    assertThat(micros(() -> device.read(2, 200, 100))).isEqualTo(5100);
    assertThat(micros(() -> device.read(2, 0, 100))).isEqualTo(5100);
  }

  @Test
  void aReadWaitsBehindAWriteThatHasReturned() {
    Device device = new Device(MODEL, timer);

    assertThat(micros(() -> device.write(1, 0, 20_000))).isEqualTo(5000);
    assertThat(micros(() -> device.read(2, 0, 100))).isEqualTo(25_100);
  }

  @Test
  void idleTimeIsNotSavedUp() {
    Device device = new Device(MODEL, timer);
    timer.time += 1_000_000_000;

    assertThat(micros(() -> device.read(1, 0, 100))).isEqualTo(5100);
  }

  @Test
  void aSyncedFileCostsASeekItsBytesAndASync() {
    try (Storage storage = storage(0)) {
      assertThat(micros(() -> write(storage, "a", 10_000))).isEqualTo(18_000);
    }
  }

  @Test
  void readsCostNothingUntilTheirPagesAreEvicted() {
    try (Storage storage = storage(32 << 10)) {
      write(storage, "a", 16 << 10);
      storage.rename("a", "b");
      try (ReadableFile file = storage.open("b")) {
        Runnable read = () -> file.read(8192, new byte[10], 0, 10);
        assertThat(file.map(0, 10)).isEmpty();
        assertThat(micros(read)).isZero();

        write(storage, "c", 32 << 10);

        assertThat(micros(read)).isEqualTo(5000 + 4096);
        assertThat(micros(read)).isZero();
      }
    }
  }

  @Test
  void readersThatTakeTurnsShareFewSeeks() {
    int size = 1 << 20;
    try (Storage storage = storage(256 << 10)) {
      Stream.of("a", "b", "c").forEach(name -> write(storage, name, size));
      try (ReadableFile a = storage.open("a");
          ReadableFile b = storage.open("b")) {
        long taken =
            micros(
                () -> {
                  for (int at = 0; at < size; at += 4096) {
                    a.read(at, new byte[4096], 0, 4096);
                    b.read(at, new byte[4096], 0, 4096);
                  }
                });

        assertThat((taken - 2L * size) / 5000).as("seeks, of 512 reads").isBetween(30L, 40L);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"ssd, adaptive", "disk, lwc", "smr, gear"})
  void aStoreOnAModelKeepsItsData(String model, String strategy) {
    Options options =
        Options.from(
            Map.of(
                "storage",
                "modelled",
                "device.model",
                model,
                "device.scale",
                "256",
                "strategy",
                strategy,
                "zone.size",
                "1M",
                "zone.count",
                "64",
                "memtable.size",
                "64K"));
    Dataset data = new Dataset(1000, 500);
    try (Store store = Store.open(folder, options)) {
      LongStream.range(0, 1000).mapToObj(data::key).forEach(key -> store.put(key, data.value(key)));
      assertThat(store.stats().zones().isEmpty()).isEqualTo(!model.equals("smr"));
    }
    try (Store store = Store.open(folder, options)) {
      LongStream.range(0, 1000)
          .mapToObj(data::key)
          .forEach(key -> assertThat(store.get(key)).isEqualTo(data.value(key)));
    }
  }
}
