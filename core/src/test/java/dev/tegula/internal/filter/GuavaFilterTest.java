package dev.tegula.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.bytes.KeyHash;
import dev.tegula.testing.Data;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class GuavaFilterTest {
  @Property(tries = 30)
  void probingInPlaceAgreesWithGuava(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 5000) int count,
      @ForAll @IntRange(min = 1, max = 64) int bits)
      throws IOException {
    long[] hashes = new SplittableRandom(seed).longs(3L * count).toArray();
    Encoder out = new Encoder();
    FilterKind.GUAVA.write(hashes, count, bits, out);
    Filter inPlace = FilterKind.GUAVA.read(Bytes.wrap(out.toByteArray()));
    BloomFilter<Long> guava =
        BloomFilter.readFrom(new ByteArrayInputStream(out.toByteArray()), Funnels.longFunnel());

    assertThat(Arrays.stream(hashes, 0, count).allMatch(inPlace::mayContain)).isTrue();
    assertThat(
            Arrays.stream(hashes)
                .filter(hash -> inPlace.mayContain(hash) != guava.mightContain(hash)))
        .isEmpty();
  }

  @Test
  void tenBitsLetAboutOneSimilarKeyInAHundredThrough() {
    long[] hashes =
        IntStream.range(0, 200_000)
            .mapToObj(Data::key)
            .mapToLong(key -> KeyHash.of(1, 0, -1).of(key, 0, key.length))
            .toArray();
    Encoder out = new Encoder();
    FilterKind.GUAVA.write(hashes, 100_000, 10, out);
    Filter filter = FilterKind.GUAVA.read(Bytes.wrap(out.toByteArray()));

    assertThat(out.size()).isBetween(124_000, 126_000);
    assertThat(Arrays.stream(hashes, 100_000, 200_000).filter(filter::mayContain).count())
        .isBetween(600L, 1100L);
  }
}
