package dev.tegula.internal.table.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import dev.tegula.internal.util.KeyHash;
import dev.tegula.testing.Data;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FilterKindTest {
  @ParameterizedTest
  @EnumSource
  void tenBitsLetAboutOneSimilarKeyInAHundredThrough(FilterKind kind) {
    KeyHash hash = KeyHash.of(1, 0, -1);
    long[] hashes =
        IntStream.range(0, 200_000)
            .mapToObj(Data::key)
            .mapToLong(key -> hash.of(key, 0, key.length))
            .toArray();
    Encoder out = new Encoder();
    kind.write(hashes, 100_000, 10, 7, out);
    Filter filter = kind.read(Bytes.wrap(out.toByteArray()));

    assertThat(out.size()).isBetween(124_000, 126_000);
    assertThat(Arrays.stream(hashes, 0, 100_000).allMatch(filter::mayContain)).isTrue();
    assertThat(Arrays.stream(hashes, 100_000, 200_000).filter(filter::mayContain).count())
        .isBetween(600L, 1100L);
  }
}
