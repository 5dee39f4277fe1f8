package dev.tegula.internal.entry;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.bytes.Decoder;
import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.format.Origin;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes to commit together, held as the log stores them.
 *
 * <pre>
 * write: kind u8 | key length varint | value length varint | key | value
 * </pre>
 */
public final class Batch {
  public static final int MAX_KEY = 64 << 10;
  public static final int MAX_VALUE = 256 << 20;

  private static final int MAX_HEADER = 9;
  private static final byte[] NO_VALUE = {};

  /** Receives each write. Its value follows its key in the array. */
  public interface Visitor {
    void visit(Kind kind, byte[] bytes, int keyAt, int keyLength, int valueLength);
  }

  private final Encoder writes = new Encoder();
  private int count;
  private int largestValue = -1;
  private long userBytes;

  /** Reads the rest of a log record, from the file named by {@code origin}. */
  public static Batch decode(Decoder in, Supplier<Origin> origin) {
    Batch batch = new Batch();
    batch.writes.reserve(in.remaining() + MAX_HEADER);
    while (in.remaining() > 0) {
      int code = in.getByte();
      if (code != Kind.PUT.code() && code != Kind.DELETE.code()) {
        throw origin.get().unknown("entry kind " + code);
      }
      int keyLength = in.getVarint(MAX_KEY);
      int valueLength = in.getVarint(MAX_VALUE);
      int keyAt = in.skip(keyLength + valueLength);
      batch.begin(Kind.of(code), keyLength, valueLength);
      batch.writes.put(in.array(), keyAt, keyLength + valueLength);
    }
    checkArgument(batch.count() > 0, "a batch is empty");
    return batch;
  }

  /** Adds a put, or a deletion if the value is null. */
  public void add(byte[] key, byte @Nullable [] value) {
    byte[] bytes = value == null ? NO_VALUE : value;
    begin(value == null ? Kind.DELETE : Kind.PUT, key.length, bytes.length);
    writes.put(key, 0, key.length);
    writes.put(bytes, 0, bytes.length);
  }

  private void begin(Kind kind, int keyLength, int valueLength) {
    // If the heap runs out, it does so here, before half a write is in the batch.
    writes.reserve(MAX_HEADER + keyLength + valueLength);
    writes.putByte(kind.code());
    writes.putVarint(keyLength);
    writes.putVarint(valueLength);
    userBytes += keyLength + valueLength;
    count++;
    if (kind == Kind.PUT) {
      largestValue = Math.max(largestValue, valueLength);
    }
  }

  public void forEach(Visitor visitor) {
    forEach(new Decoder(writes.array(), 0, writes.size()), visitor);
  }

  /** Visits encoded writes where they are. */
  public static void forEach(Decoder in, Visitor visitor) {
    while (in.remaining() > 0) {
      Kind kind = Kind.of(in.getByte());
      int keyLength = in.getVarint(MAX_KEY);
      int valueLength = in.getVarint(MAX_VALUE);
      visitor.visit(kind, in.array(), in.skip(keyLength + valueLength), keyLength, valueLength);
    }
  }

  public void clear() {
    writes.clear();
    count = 0;
    largestValue = -1;
    userBytes = 0;
  }

  public Encoder encoded() {
    return writes;
  }

  public int count() {
    return count;
  }

  /** Returns the size of the largest value, or -1 if there is no put. */
  public int largestValue() {
    return largestValue;
  }

  /** Returns the size of the keys and values alone. */
  public long userBytes() {
    return userBytes;
  }
}
