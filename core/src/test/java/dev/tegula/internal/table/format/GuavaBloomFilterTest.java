package dev.tegula.internal.table.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class GuavaBloomFilterTest {
  @Property(tries = 30)
  void probingInPlaceAgreesWithGuava(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 5000) int count,
      @ForAll @IntRange(min = 1, max = 64) int bits)
      throws IOException {
    long[] hashes = new SplittableRandom(seed).longs(3L * count).toArray();
    Encoder out = new Encoder();
    FilterKind.GUAVA.write(hashes, count, bits, 0, out);
    Filter inPlace = FilterKind.GUAVA.read(Bytes.wrap(out.toByteArray()));
    BloomFilter<Long> guava =
        BloomFilter.readFrom(new ByteArrayInputStream(out.toByteArray()), Funnels.longFunnel());

    assertThat(Arrays.stream(hashes, 0, count).allMatch(inPlace::mayContain)).isTrue();
    assertThat(
            Arrays.stream(hashes)
                .filter(hash -> inPlace.mayContain(hash) != guava.mightContain(hash)))
        .isEmpty();
  }
}
