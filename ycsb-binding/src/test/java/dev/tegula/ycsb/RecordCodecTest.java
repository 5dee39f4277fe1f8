package dev.tegula.ycsb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import site.ycsb.ByteIterator;
import site.ycsb.RandomByteIterator;
import site.ycsb.StringByteIterator;

class RecordCodecTest {
  private final RecordCodec codec = new RecordCodec();

  @Provide
  Arbitrary<Map<String, String>> fields() {
    // "Aa" and "BB" share a hash code.
    Arbitrary<String> names = Arbitraries.strings().withChars("AaBé瓦").ofMaxLength(3);
    return Arbitraries.maps(names, Arbitraries.strings().ascii().ofMaxLength(300)).ofMaxSize(20);
  }

  @Property(tries = 300)
  void mergingAgreesWithAMap(
      @ForAll("fields") Map<String, String> old, @ForAll("fields") Map<String, String> changes) {
    Map<String, String> expected = new HashMap<>(old);
    expected.putAll(changes);

    byte[] merged = RecordCodec.merge(encode(old), encode(changes));

    assertThat(decode(merged)).isEqualTo(expected);
    assertThat(merged).hasSameSizeAs(encode(expected));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5, 6, 7, 100, 127, 128, 16_383, 16_384, 2_097_152})
  void randomValuesKeepTheirLengthAndSpareTheirNeighbours(int length) {
    Map<String, ByteIterator> fields = new LinkedHashMap<>();
    fields.put("first", new RandomByteIterator(length));
    fields.put("", new StringByteIterator("kept"));
    fields.put("last", new RandomByteIterator(length));

    Map<String, String> decoded = decode(codec.encode(fields));

    assertThat(decoded).hasSize(3).containsEntry("", "kept");
    assertThat(decoded.get("first")).hasSize(length).doesNotContain("\0");
    assertThat(decoded.get("last")).hasSize(length).doesNotContain("\0");
  }

  @Test
  void aShortFieldCostsTwoBytesMoreThanItsNameAndValue() {
    assertThat(encode(Map.of("k", "vv"))).containsExactly(1, 'k', 2, 'v', 'v');
  }

  @Test
  void aTruncatedRecordIsRefused() {
    byte[] record = encode(Map.of("name", "v".repeat(200)));
    for (int length = 1; length < record.length; length++) {
      byte[] truncated = Arrays.copyOf(record, length);
      assertThatIllegalStateException()
          .isThrownBy(() -> decode(truncated))
          .withMessageContaining("not a YCSB record");
    }
  }

  private byte[] encode(Map<String, String> fields) {
    return codec.encode(StringByteIterator.getByteIteratorMap(fields));
  }

  private Map<String, String> decode(byte[] record) {
    Map<String, ByteIterator> fields = new HashMap<>();
    codec.decode(record, null, fields);
    return StringByteIterator.getStringMap(fields);
  }
}
