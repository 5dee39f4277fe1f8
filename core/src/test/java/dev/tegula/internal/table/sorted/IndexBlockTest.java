package dev.tegula.internal.table.sorted;

import static dev.tegula.testing.Data.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Key;
import dev.tegula.testing.Seeds;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IndexBlockTest {
  private static final int BLOCK = 100;

  private static Entry entry(byte[] key) {
    Entry entry = new Entry();
    entry.key = key;
    entry.keyLength = key.length;
    return entry;
  }

  /** Returns a key of a few parts, so that neighbours share prefixes of many lengths. */
  private static Key key(Random random, int spread) {
    StringBuilder key = new StringBuilder("tenant/");
    for (int parts = random.nextInt(5); parts > 0; parts--) {
      key.append((char) random.nextInt(spread)).append(random.nextBoolean() ? "/customer/" : "\0");
    }
    return Key.of(bytes(key.toString()));
  }

  @Test
  void everyKeyIsSentToItsBlock() {
    Seeds.spend(
        60,
        "indexes",
        seed -> {
          Random random = new Random(seed);
          int spread = 2 + random.nextInt(300);
          List<byte[]> keys =
              Stream.generate(() -> key(random, spread))
                  .limit(1 + random.nextInt(1 << random.nextInt(16)))
                  .distinct()
                  .sorted()
                  .map(Key::toByteArray)
                  .toList();
          IndexBlock index = indexOf(keys);

          for (int i = 0; i < keys.size(); i++) {
            assertThat(index.blockOf(keys.get(i))).isEqualTo(i / 2);
          }
          return 1;
        });
  }

  /** Returns the index of a table with two keys in each block. */
  private static IndexBlock indexOf(List<byte[]> keys) {
    IndexBlockWriter writer = new IndexBlockWriter();
    writer.addFirst(entry(keys.get(0)));
    for (int i = 2; i < keys.size(); i += 2) {
      writer.add((long) i / 2 * BLOCK, entry(keys.get(i - 1)), entry(keys.get(i)));
    }
    byte[] last = keys.get(keys.size() - 1);
    long end = (long) writer.blocks() * BLOCK;
    Encoder out = new Encoder();
    writer.writeTo(out, last, end);
    assertThat((long) out.size()).isLessThan(writer.bytes() + 64);
    return new IndexBlock(
        Bytes.wrap(out.toByteArray()),
        writer.blocks(),
        IndexBlock.prefixOf(keys.get(0), last),
        end);
  }
}
