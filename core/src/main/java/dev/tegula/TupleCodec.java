package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A codec for composite keys, which sort by their first part, then their second, and so on.
 *
 * <pre>{@code
 * TupleCodec byCustomer = Codec.tuple(Codec.strings(), Codec.descending(Codec.instants()));
 * TypedStore<List<Object>, Long> orders = store.keyspace("orders").typed(byCustomer, Codec.longs());
 * orders.put(List.of("ada", Instant.now()), 42L);
 * try (var newestFirst = orders.stream(byCustomer.prefix("ada"))) {
 *   newestFirst.limit(10).forEach(System.out::println);
 * }
 * }</pre>
 */
public final class TupleCodec implements Codec<List<Object>> {
  private final List<Codec<?>> parts;

  TupleCodec(Codec<?>[] parts) {
    checkArgument(Arguments.present(parts, "parts").length > 0, "A tuple needs at least one part.");
    this.parts =
        Arrays.stream(parts).<Codec<?>>map(part -> Arguments.present(part, "part")).toList();
  }

  /**
   * Returns the bytes of a whole tuple.
   *
   * @throws IllegalArgumentException if it has too few or too many parts, or one of the wrong type
   */
  @Override
  public byte[] encode(List<Object> tuple) {
    checkArgument(
        Arguments.present(tuple, "tuple").size() >= parts.size(),
        "The tuple has %s parts, but needs %s. For a range, use prefix.",
        tuple.size(),
        parts.size());
    return encodeLeading(tuple);
  }

  @Override
  public List<Object> decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    List<Object> tuple = new ArrayList<>();
    parts.forEach(part -> tuple.add(Delimited.read(part, in)));
    Delimited.requireEnd(in);
    return Collections.unmodifiableList(tuple);
  }

  /** Returns the range of the tuples that start with exactly these parts. */
  public KeyRange prefix(Object... leading) {
    return KeyRange.prefix(encodeLeading(Arrays.asList(Arguments.present(leading, "leading"))));
  }

  /**
   * Returns the range from the first tuple that starts with {@code from}, to before the first that
   * starts with {@code to}.
   *
   * @throws IllegalArgumentException if {@code from} sorts after {@code to}
   */
  public KeyRange between(List<?> from, List<?> to) {
    return KeyRange.between(
        encodeLeading(Arguments.present(from, "from")), encodeLeading(Arguments.present(to, "to")));
  }

  /** A part of the wrong type fails in its codec, and is reported here. */
  @SuppressWarnings("unchecked")
  private byte[] encodeLeading(List<?> leading) {
    checkArgument(
        leading.size() <= parts.size(),
        "The tuple has %s parts, but its codec has only %s.",
        leading.size(),
        parts.size());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int i = 0; i < leading.size(); i++) {
      Object part = Arguments.present(leading.get(i), "part " + (i + 1));
      try {
        Delimited.write((Codec<Object>) parts.get(i), part, out);
      } catch (ClassCastException e) {
        throw new IllegalArgumentException(
            "Part %s of the tuple is a %s, which its codec does not take. Check the order and types of the parts."
                .formatted(i + 1, part.getClass().getName()),
            e);
      }
    }
    return out.toByteArray();
  }
}
