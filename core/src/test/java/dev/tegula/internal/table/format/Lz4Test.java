package dev.tegula.internal.table.format;

import static dev.tegula.testing.Data.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tegula.internal.util.Encoder;
import dev.tegula.testing.Seeds;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the codec against lz4-java, which wrote the LZ4 blocks of the first release. */
class Lz4Test {
  private static final LZ4Factory REFERENCE = LZ4Factory.safeInstance();

  /** Returns noise, runs, and repeats of what came before, near and far. */
  private static byte[] sample(Random random) {
    byte[] bytes = new byte[random.nextInt(1 << random.nextInt(19))];
    random.nextBytes(bytes);
    for (int at = 1; at < bytes.length; at += random.nextInt(1 << random.nextInt(10))) {
      int distance = 1 + random.nextInt(Math.min(at, 1 << random.nextInt(18)));
      int end = Math.min(bytes.length, at + 1 + random.nextInt(1 << random.nextInt(11)));
      for (; at < end; at++) {
        bytes[at] = bytes[at - distance];
      }
    }
    return bytes;
  }

  private static byte[] compress(byte[] plain) {
    Encoder packed = new Encoder();
    Compression.LZ4.compress(Arrays.copyOf(plain, plain.length + 3), plain.length, packed);
    return packed.toByteArray();
  }

  private static byte[] decompress(byte[] packed, int size, int slack) {
    byte[] plain = new byte[size + slack];
    Compression.LZ4.decompress(
        Arrays.copyOf(packed, packed.length + slack), packed.length, plain, size);
    return Arrays.copyOf(plain, size);
  }

  @Test
  void eachReadsWhatTheOtherWrites() {
    Seeds.spend(
        1500,
        "samples",
        seed -> {
          Random random = new Random(seed);
          byte[] plain = sample(random);
          byte[] ours = compress(plain);
          byte[] theirs = REFERENCE.fastCompressor().compress(plain);

          assertThat(REFERENCE.safeDecompressor().decompress(ours, plain.length)).isEqualTo(plain);
          assertThat(decompress(ours, plain.length, random.nextInt(20))).isEqualTo(plain);
          assertThat(decompress(theirs, plain.length, random.nextInt(20))).isEqualTo(plain);
          return 1;
        });
  }

  @Test
  void itCompressesTextAsWell() {
    byte[] rows =
        bytes(
            IntStream.range(0, 100)
                .mapToObj(n -> "{\"id\":%d,\"name\":\"customer %x\"}".formatted(n, n * 7919))
                .collect(Collectors.joining()));

    assertThat((double) compress(rows).length)
        .isLessThan(1.05 * REFERENCE.fastCompressor().compress(rows).length);
  }

  @Test
  void inputThatIsCutShortOrHasAnotherSizeIsRefused() {
    Seeds.spend(
        500,
        "samples",
        seed -> {
          Random random = new Random(seed);
          byte[] plain = sample(random);
          byte[] packed = compress(plain);
          byte[] cut = Arrays.copyOf(packed, random.nextInt(packed.length));
          int slack = random.nextInt(20);

          assertThatIllegalArgumentException()
              .isThrownBy(() -> decompress(cut, plain.length, slack));
          assertThatIllegalArgumentException()
              .isThrownBy(() -> decompress(packed, plain.length + 1, slack));
          return 1;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"1061000050", "1061020050", "f0ffffff", "1f610100ffff"})
  void aMatchOrLengthThatLeadsOutsideIsRefused(String packed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> decompress(HexFormat.of().parseHex(packed + "6162636465"), 10, 0));
  }
}
