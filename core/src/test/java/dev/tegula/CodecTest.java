package dev.tegula;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tegula.testing.Seeds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static final long[] EDGES = {
    0, 1, -1, 255, 256, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE
  };
  private static final double[] SPECIAL = {
    0.0, -0.0, Double.NaN, Double.MIN_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };
  private static final int[] CODE_POINTS = {0, 1, 'a', 0xFF, 0xFFFF, 0x1F600};

  /** A codec, with the order that it should have and a source of values. */
  private record Kind<T>(Codec<T> codec, Comparator<T> order, Function<Random, T> values) {
    Kind<T> descending() {
      return new Kind<>(Codec.descending(codec), order.reversed(), values);
    }

    void check(Random random) {
      T a = values.apply(random);
      T b = values.apply(random);
      assertThat(codec.decode(codec.encode(a))).isEqualTo(a);
      assertThat(Integer.signum(Arrays.compareUnsigned(codec.encode(a), codec.encode(b))))
          .as("the order of %s and %s", a, b)
          .isEqualTo(Integer.signum(order.compare(a, b)));
    }

    @SuppressWarnings("unchecked")
    int compare(Object a, Object b) {
      return order.compare((T) a, (T) b);
    }
  }

  private static long number(Random random) {
    return random.nextBoolean()
        ? EDGES[random.nextInt(EDGES.length)]
        : random.nextLong() >> random.nextInt(64);
  }

  private static String string(Random random) {
    int[] points =
        random.ints(random.nextInt(4), 0, CODE_POINTS.length).map(i -> CODE_POINTS[i]).toArray();
    return new String(points, 0, points.length);
  }

  private static Instant instant(Random random) {
    return Instant.ofEpochSecond(
        number(random) % Instant.MAX.getEpochSecond() / 2, random.nextInt(3) * 499_999_999L);
  }

  private static Kind<?> anyKind(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 6 : 12)) {
      case 0 -> new Kind<>(Codec.longs(), Long::compare, CodecTest::number);
      case 1 -> new Kind<>(Codec.ints(), Integer::compare, each -> (int) number(each));
      case 2 ->
          new Kind<>(
              Codec.doubles(),
              Double::compare,
              each ->
                  each.nextBoolean()
                      ? SPECIAL[each.nextInt(SPECIAL.length)]
                      : Double.longBitsToDouble(each.nextLong()));
      case 3 -> new Kind<>(Codec.instants(), Instant::compareTo, CodecTest::instant);
      case 4 ->
          new Kind<>(Codec.uuids(), UUID::compareTo, each -> new UUID(number(each), number(each)));
      case 5 ->
          new Kind<>(
              Codec.strings(),
              Comparator.comparing(text -> text.codePoints().toArray(), Arrays::compare),
              CodecTest::string);
      case 6, 7, 8 -> anyKind(random, depth - 1).descending();
      default ->
          tupleOf(
              Stream.<Kind<?>>generate(() -> anyKind(random, depth - 1))
                  .limit(1 + random.nextInt(3))
                  .toList());
    };
  }

  private static Kind<List<Object>> tupleOf(List<Kind<?>> parts) {
    return new Kind<>(
        Codec.tuple(parts.stream().map(Kind::codec).toArray(Codec<?>[]::new)),
        (a, b) ->
            IntStream.range(0, parts.size())
                .map(i -> parts.get(i).compare(a.get(i), b.get(i)))
                .filter(order -> order != 0)
                .findFirst()
                .orElse(0),
        random -> parts.stream().<Object>map(part -> part.values.apply(random)).toList());
  }

  @Test
  void byteOrderIsValueOrderHoweverCodecsAreNested() {
    Seeds.once(
        seed -> {
          Random random = new Random(seed);
          for (int i = 0; i < 2000; i++) {
            Kind<?> kind = anyKind(random, 3);
            IntStream.range(0, 30).forEach(pair -> kind.check(random));
          }
        });
  }

  @Test
  void aPrefixHoldsExactlyTheTuplesThatStartWithIt() {
    Seeds.once(
        seed -> {
          Random random = new Random(seed);
          for (int i = 0; i < 20_000; i++) {
            Kind<?> first = anyKind(random, 1);
            Kind<List<Object>> tuples = tupleOf(List.of(first, anyKind(random, 1)));
            Object leading = first.values.apply(random);
            List<Object> tuple = new ArrayList<>(tuples.values.apply(random));
            tuple.set(0, random.nextBoolean() ? leading : tuple.get(0));
            KeyRange range = ((TupleCodec) tuples.codec).prefix(new Object[] {leading});
            byte[] key = tuples.codec.encode(tuple);

            boolean inside =
                Arrays.compareUnsigned(range.from, key) <= 0
                    && (range.to == null || Arrays.compareUnsigned(key, range.to) < 0);
            assertThat(inside)
                .as("%s starts with %s", tuple, leading)
                .isEqualTo(leading.equals(tuple.get(0)));
          }
        });
  }

  /** Users' stored keys depend on these bytes. */
  @Test
  void theEncodingIsFixed() {
    TupleCodec codec =
        Codec.tuple(
            Codec.strings(),
            Codec.ints(),
            Codec.descending(Codec.strings()),
            Codec.doubles(),
            Codec.instants(),
            Codec.uuids());
    byte[] bytes =
        codec.encode(List.of("a\0", -2, "b", 1.0, Instant.ofEpochSecond(1, 2), new UUID(3, 4)));

    assertThat(HexFormat.of().formatHex(bytes))
        .isEqualTo(
            "6100ff0001"
                + "7ffffffe"
                + "9dfffe0001"
                + "bff0000000000000"
                + "800000000000000100000002"
                + "80000000000000038000000000000004");
  }

  @Test
  void wrongPartsAndForeignBytesAreRefused() {
    TupleCodec codec = Codec.tuple(Codec.strings(), Codec.longs());

    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.encode(List.of("a", 1)))
        .withMessageContaining("Part 2")
        .withMessageContaining("Integer");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.encode(List.of("a")))
        .withMessageContaining("needs 2");
    assertThatIllegalArgumentException().isThrownBy(() -> codec.prefix("a", 1L, 2L));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.decode(new byte[] {1, 0}))
        .withMessageContaining("not written by this codec");
  }
}
