package dev.tegula.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.testing.Overflows;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FileCacheTest {
  private final AtomicInteger opens = new AtomicInteger();
  private final AtomicInteger open = new AtomicInteger();

  /** Returns files whose reader is a flag that is true until it is closed. */
  private List<CachedFile<AtomicBoolean>> files(int count, FileCache cache, int weight) {
    Supplier<AtomicBoolean> opener =
        () -> {
          opens.incrementAndGet();
          open.incrementAndGet();
          return new AtomicBoolean(true);
        };
    Consumer<AtomicBoolean> closer = reader -> open.addAndGet(reader.getAndSet(false) ? -1 : 1000);
    return IntStream.range(0, count)
        .mapToObj(
            i -> new CachedFile<>(opener, closer, reader -> new CachedFile.Charge(cache, weight)))
        .toList();
  }

  private static void read(CachedFile<AtomicBoolean> file) {
    try (var lease = file.acquire()) {
      assertThat(lease.reader).isTrue();
    }
  }

  @Test
  void keepsNoMoreWeightOpenThanItsCapacity() {
    var files = files(500, new FileCache(200), 5);
    for (var file : files) {
      read(file);
      assertThat(open).hasValueLessThanOrEqualTo(40);
    }
    assertThat(open).hasValueGreaterThan(30);
    files.forEach(CachedFile::close);
    assertThat(open).hasValue(0);
  }

  @Test
  void filesThatComeLateAndAreReadOftenDisplaceEarlierOnes() {
    var files = files(210, new FileCache(100), 1);
    files.subList(0, 200).forEach(FileCacheTest::read);
    var hot = files.subList(200, 210);
    IntStream.range(0, 50).forEach(round -> hot.forEach(FileCacheTest::read));
    opens.set(0);
    hot.forEach(FileCacheTest::read);
    assertThat(opens).hasValue(0);
  }

  @Test
  void anEvictedFileStaysOpenUntilItsLastLeaseIsClosed() {
    var file = files(1, new FileCache(0), 1).get(0);
    var first = file.acquire();
    var second = file.acquire();
    first.close();
    assertThat(second.reader).isSameAs(first.reader).isTrue();
    second.close();
    assertThat(open).hasValue(0);
  }

  @Test
  void closingAPinnedFileLetsAnotherBePinned() {
    var files = files(3, new FileCache(4), 1);
    assertThat(files.get(0).acquire().pinned).isTrue();
    assertThat(files.get(1).acquire().pinned).isFalse();
    files.get(0).close();
    assertThat(files.get(2).acquire().pinned).isTrue();
  }

  @Test
  void aLeaseThatOutlivesItsFileClosesNothingTwice() {
    var file = files(1, new FileCache(3), 1).get(0);
    var lease = file.acquire();
    file.close();
    assertThat(open).hasValue(0);
    lease.close();
    assertThat(open).hasValue(0);
  }

  @Test
  void aFileThatCouldNeverFitEvictsNoOther() {
    FileCache cache = new FileCache(8);
    files(8, cache, 1).forEach(FileCacheTest::read);
    read(files(1, cache, 7).get(0));
    assertThat(open).hasValue(8);
  }

  @Test
  @Timeout(60)
  void readersWhoseStacksOverflowLeaveTheCacheWorking() throws InterruptedException {
    FileCache cache = new FileCache(8);
    var before = files(30, cache, 1);
    Overflows.during(step -> before.get(step % before.size()).acquire().close());
    before.forEach(CachedFile::close);

    open.set(0);
    files(5000, cache, 1).forEach(FileCacheTest::read);
    assertThat(open).hasValueBetween(6, 8);
  }

  @Test
  void racingReadersNeverSeeAClosedFileAndLeakNone() {
    var files = files(12, new FileCache(4), 1);
    Stream.of(1, 2, 3, 4)
        .map(seed -> new Random(seed).ints(50_000, 0, files.size()))
        .map(
            picks ->
                CompletableFuture.runAsync(
                    () -> picks.forEach(i -> read(files.get(i))), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(opens).hasValueGreaterThan(1000);
    files.forEach(CachedFile::close);
    assertThat(open).hasValue(0);
  }
}
