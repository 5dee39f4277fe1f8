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

/** Encodes and decodes each {@link JournalEntry}. */
final class JournalCodec {
  private static final int DELETED = 0;
  private static final int BY_EXTENTS = 1;
  private static final int BY_FRAMES = 2;

  /**
   * The placements other than tables, indexed by code. A table's code is its level plus {@code
   * FIRST_LEVEL}, or plus {@code FIRST_GROUPED} if it has a group.
   */
  private static final List<Placement> PLACEMENTS =
      List.of(new Placement.Log(), new Placement.Manifest(), new Placement.Values());

  private static final int FIRST_LEVEL = 16;
  private static final int FIRST_GROUPED = FIRST_LEVEL + Tree.MAX_DEPTH;

  private JournalCodec() {}

  static byte[] encode(List<JournalEntry> entries) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (JournalEntry entry : entries) {
      byte[] name = entry.name().getBytes(UTF_8);
      put(out, name.length);
      out.writeBytes(name);
      if (entry instanceof JournalEntry.ByExtents file) {
        put(out, BY_EXTENTS);
        put(out, codes(file.placement()));
        put(out, file.pieces().size());
        file.pieces()
            .forEach(each -> put(out, each.position(), each.zone(), each.offset(), each.length()));
      } else if (entry instanceof JournalEntry.ByFrames file) {
        put(out, BY_FRAMES);
        put(out, codes(file.placement()));
        out.writeBytes(Longs.toByteArray(Long.reverseBytes(file.salt())));
        put(out, file.frameStarts().size());
        file.frameStarts().forEach(start -> put(out, start.zone(), start.offset()));
      } else {
        put(out, DELETED);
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
   * Decodes entries whose checksum has been verified.
   *
   * @throws IllegalArgumentException naming the feature that this release does not know
   */
  static List<JournalEntry> decode(ByteBuffer in, int zones) {
    List<JournalEntry> entries = new ArrayList<>();
    try {
      while (in.hasRemaining()) {
        entries.add(entry(in, zones));
      }
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException("an entry that ends early", e);
    }
    return entries;
  }

  private static JournalEntry entry(ByteBuffer in, int zones) {
    byte[] bytes = new byte[below(in, in.remaining())];
    in.get(bytes);
    String name = new String(bytes, UTF_8);
    long kind = number(in);
    if (kind == DELETED) {
      return new JournalEntry.Deleted(name);
    }
    checkArgument(kind == BY_EXTENTS || kind == BY_FRAMES, "entry kind %s", kind);
    Placement placement = placement(in);
    return kind == BY_EXTENTS
        ? new JournalEntry.ByExtents(
            name,
            placement,
            list(
                in,
                () ->
                    new JournalEntry.StoredExtent(
                        number(in), below(in, zones), number(in), number(in))))
        : new JournalEntry.ByFrames(
            name,
            placement,
            in.getLong(),
            list(in, () -> new JournalEntry.FrameStart(below(in, zones), number(in))));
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
