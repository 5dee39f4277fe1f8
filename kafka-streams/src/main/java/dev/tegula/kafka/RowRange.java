package dev.tegula.kafka;

import dev.tegula.KeyRange;
import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;

/** The rows from {@code low}, inclusive, to {@code high}, exclusive. */
record RowRange(Bytes low, Bytes high) {
  static RowRange between(byte[] low, byte[] high) {
    return new RowRange(Bytes.wrap(low), Bytes.wrap(high));
  }

  /** Returns the rows with a prefix. Its first byte is a tag, and so never the largest byte. */
  static RowRange prefix(byte[] prefix) {
    int last = prefix.length - 1;
    while (prefix[last] == (byte) 0xFF) {
      last--;
    }
    byte[] high = Arrays.copyOf(prefix, last + 1);
    high[last]++;
    return between(prefix, high);
  }

  KeyRange keys() {
    return KeyRange.between(low.get(), high.get());
  }
}
