package dev.tegula.internal.io;

import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Encoder;
import java.util.function.Consumer;

/**
 * The encoding of manifest records and table properties, which later releases can extend.
 *
 * <pre>
 * field: tag × 2 + optional varint | length varint | content
 * </pre>
 *
 * <p>A reader skips an optional field that it does not know, and refuses any other. It ignores what
 * follows the part of a field that it knows.
 */
public final class Fields {
  /** Reads the content of a field, and returns false if its tag is unknown. */
  public interface Reader {
    boolean read(int tag, Decoder content);
  }

  private final Encoder out;
  private final Encoder content = new Encoder();

  public Fields(Encoder out) {
    this.out = out;
  }

  public void put(int tag, Consumer<Encoder> writer) {
    write(tag << 1, writer);
  }

  /** Adds a field that a release may do without, and still read and write the store correctly. */
  public void putOptional(int tag, Consumer<Encoder> writer) {
    write(tag << 1 | 1, writer);
  }

  private void write(int key, Consumer<Encoder> writer) {
    content.clear();
    writer.accept(content);
    out.putVarint(key);
    out.putVarint(content.size());
    out.put(content);
  }

  /** Reads all the fields that remain. {@code noun} is what an error calls one of them. */
  public static void read(Decoder in, FileLocation origin, String noun, Reader reader) {
    while (in.remaining() > 0) {
      int key = in.getVarint(Integer.MAX_VALUE);
      int length = in.getVarint(in.remaining());
      int start = in.skip(length);
      if (!reader.read(key >>> 1, new Decoder(in.array(), start, start + length)) && key % 2 == 0) {
        throw origin.unknown(noun + " " + (key >>> 1));
      }
    }
  }
}
