package dev.tegula.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.util.ReusableBuffer;
import dev.tegula.testing.Threads;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockCacheTest {
  private static final int SIZE = 4000;

  private final ReusableBuffer buffer = new ReusableBuffer();

  private static ByteBuffer block(long table, int number, int size) {
    byte[] bytes = new byte[size];
    Arrays.fill(bytes, (byte) (31 * table + number));
    return ByteBuffer.wrap(bytes);
  }

  private long cached(BlockCache cache, long table, int count) {
    return IntStream.range(0, count).filter(n -> cache.get(table, n, buffer) != null).count();
  }

  @Test
  void itHoldsNearlyAllThatFitsAndNoMore() {
    BlockCache cache = new BlockCache(1000 * SIZE);
    IntStream.range(0, 800).forEach(n -> cache.put(1, n, block(1, n, SIZE)));
    assertThat(cached(cache, 1, 800)).isGreaterThan(780);
    assertThat(cached(cache, 2, 800)).isZero();

    IntStream.range(0, 5000).forEach(n -> cache.put(2, n, block(2, n, SIZE)));
    assertThat(cached(cache, 1, 800)).isZero();
    assertThat(cached(cache, 2, 5000)).isBetween(700L, 1000L);
  }

  @Test
  void aBlockThatIsReadOftenOutlivesTheOthers() {
    BlockCache cache = new BlockCache(100 * SIZE);
    cache.put(1, 0, block(1, 0, SIZE));
    for (int n = 0; n < 1000; n++) {
      cache.put(2, n, block(2, n, 2 * SIZE));
      assertThat(cache.get(1, 0, buffer)).isEqualTo(block(1, 0, SIZE));
    }
  }

  @Test
  void aLongScanFillsItButEvictsNothing() {
    BlockCache cache = new BlockCache(1000 * SIZE);
    cache.put(1, 0, block(1, 0, SIZE));
    IntStream.range(0, 5000).forEach(n -> cache.putIfRoom(2, n, block(2, n, SIZE)));

    assertThat(cached(cache, 1, 1)).isOne();
    assertThat(cache.get(2, 900, buffer)).isEqualTo(block(2, 900, SIZE));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100, SIZE})
  void aBlockThatDoesNotFitIsLeftOut(int capacity) {
    BlockCache cache = new BlockCache(capacity);
    cache.put(1, 0, block(1, 0, SIZE));

    assertThat(cache.get(1, 0, buffer)).isNull();
  }

  @Test
  void aReaderNeverGetsABlockThatIsBeingOverwritten() {
    BlockCache cache = new BlockCache(64 << 10);
    List<ByteBuffer> blocks =
        IntStream.range(0, 12).mapToObj(n -> block(1, n, 1 + n * 3000)).toList();
    LongAdder hits = new LongAdder();
    Threads.race(
        4,
        thread -> {
          ReusableBuffer own = new ReusableBuffer();
          Random random = new Random(thread);
          for (int i = 0; i < 50_000; i++) {
            int n = random.nextInt(blocks.size());
            ByteBuffer found = cache.get(1, n, own);
            if (found == null) {
              cache.put(1, n, blocks.get(n));
            } else {
              assertThat(found.mismatch(blocks.get(n))).isNegative();
              hits.increment();
            }
          }
        });

    assertThat(hits.sum()).isGreaterThan(1000);
  }
}
