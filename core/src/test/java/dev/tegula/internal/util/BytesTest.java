package dev.tegula.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class BytesTest {
  @Provide
  Arbitrary<byte[]> keys() {
    return Arbitraries.of((byte) 0, (byte) 0, (byte) 0, (byte) 1, (byte) 0x80)
        .array(byte[].class)
        .ofMaxSize(20);
  }

  @Property
  void comparisonsAreUnsignedAndBytewise(@ForAll("keys") byte[] a, @ForAll("keys") byte[] b) {
    int expected = Integer.signum(Arrays.compareUnsigned(a, b));

    assertThat(Integer.signum(Bytes.compare(a, a.length, b, b.length))).isEqualTo(expected);
    assertThat(Integer.signum(Bytes.compare(Bytes.wrap(a), 0, a.length, b, 0, b.length)))
        .isEqualTo(expected);
    assertThat(Long.compareUnsigned(Bytes.head(a, 0, a.length), Bytes.head(b, 0, b.length)))
        .isIn(0, expected);
  }

  @Property
  void aHashDoesNotDependOnWhereTheKeyLies(
      @ForAll("keys") byte[] before, @ForAll("keys") byte[] key) {
    byte[] joined = com.google.common.primitives.Bytes.concat(before, key, before);

    assertThat(KeyHash.of(1, 0, -1).of(joined, before.length, before.length + key.length))
        .isEqualTo(KeyHash.of(1, 0, -1).of(key, 0, key.length));
  }

  @Property
  void varintsReadBack(@ForAll long number) {
    Encoder out = new Encoder();
    out.putVarint(number >>> 1);

    assertThat(new Decoder(out.array(), 0, out.size()).getVarint()).isEqualTo(number >>> 1);
  }
}
