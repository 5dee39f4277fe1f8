package dev.tegula.zoned.volume;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Tree;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Encodes and decodes each {@link Entry}. */
final class Entries {
  private static final int GONE = 0;
  private static final int PLACED = 1;
  private static final int TRAILED = 2;

  /** By their codes. A table's code is its level, after these. */
  private static final List<Placement> PLACEMENTS =
      List.of(new Placement.Log(), new Placement.Manifest(), new Placement.Values());

  private static final int FIRST_LEVEL = 16;
  private static final int FIRST_GROUPED = FIRST_LEVEL + Tree.MAX_DEPTH;

  private Entries() {}

  static byte[] encode(List<Entry> entries) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Entry entry : entries) {
      byte[] name = entry.name().getBytes(UTF_8);
      put(out, name.length);
      out.writeBytes(name);
      if (entry instanceof Entry.Placed file) {
        put(out, PLACED);
        put(out, codes(file.placement()));
        put(out, file.pieces().size());
        file.pieces()
            .forEach(each -> put(out, each.position(), each.zone(), each.offset(), each.length()));
      } else if (entry instanceof Entry.Trailed file) {
        put(out, TRAILED);
        put(out, codes(file.placement()));
        out.writeBytes(Longs.toByteArray(Long.reverseBytes(file.salt())));
        put(out, file.trail().size());
        file.trail().forEach(start -> put(out, start.zone(), start.offset()));
      } else {
        put(out, GONE);
      }
    }
    return out.toByteArray();
  }

  private static long[] codes(Placement placement) {
    if (placement instanceof Placement.Table table) {
      return table.group() == 0
          ? new long[] {FIRST_LEVEL + table.level()}
          : new long[] {FIRST_GROUPED + table.level(), table.group()};
    }
    return new long[] {PLACEMENTS.indexOf(placement)};
  }

  private static void put(ByteArrayOutputStream out, long... numbers) {
    for (long number : numbers) {
      long rest = number;
      for (; rest >= 0x80; rest >>>= 7) {
        out.write((int) rest | 0x80);
      }
      out.write((int) rest);
    }
  }

  /**
   * Reads entries that have passed their checksum.
   *
   * @throws IllegalArgumentException naming what this release does not know
   */
  static List<Entry> decode(ByteBuffer in, int zones) {
    List<Entry> entries = new ArrayList<>();
    try {
      while (in.hasRemaining()) {
        entries.add(entry(in, zones));
      }
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException("an entry that ends early", e);
    }
    return entries;
  }

  private static Entry entry(ByteBuffer in, int zones) {
    byte[] bytes = new byte[below(in, in.remaining())];
    in.get(bytes);
    String name = new String(bytes, UTF_8);
    long kind = number(in);
    if (kind == GONE) {
      return new Entry.Gone(name);
    }
    checkArgument(kind == PLACED || kind == TRAILED, "entry kind %s", kind);
    Placement placement = placement(in);
    return kind == PLACED
        ? new Entry.Placed(
            name,
            placement,
            list(in, () -> new Entry.Piece(number(in), below(in, zones), number(in), number(in))))
        : new Entry.Trailed(
            name,
            placement,
            in.getLong(),
            list(in, () -> new Entry.Start(below(in, zones), number(in))));
  }

  private static Placement placement(ByteBuffer in) {
    long code = number(in);
    if (code < PLACEMENTS.size()) {
      return PLACEMENTS.get((int) code);
    }
    checkArgument(
        FIRST_LEVEL <= code && code < FIRST_GROUPED + Tree.MAX_DEPTH, "placement %s", code);
    return code < FIRST_GROUPED
        ? new Placement.Table((int) code - FIRST_LEVEL)
        : new Placement.Table((int) code - FIRST_GROUPED, number(in));
  }

  private static <T> List<T> list(ByteBuffer in, Supplier<T> element) {
    List<T> list = new ArrayList<>();
    for (int count = below(in, in.remaining()); count > 0; count--) {
      list.add(element.get());
    }
    return list;
  }

  private static int below(ByteBuffer in, int bound) {
    long number = number(in);
    checkArgument(number < bound, "the number %s where one below %s belongs", number, bound);
    return (int) number;
  }

  private static long number(ByteBuffer in) {
    long number = 0;
    for (int shift = 0; shift < 63; shift += 7) {
      int next = in.get();
      number |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return number;
      }
    }
    throw new IllegalArgumentException("a number of more than 63 bits");
  }
}
