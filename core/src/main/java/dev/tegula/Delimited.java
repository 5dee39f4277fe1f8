package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * Writes encoded values so that none is a prefix of another, and they sort as before. Stored keys
 * depend on this, so it cannot change.
 *
 * <p>A value of fixed size is written as it is. In any other, each zero byte is followed by 0xFF,
 * and the end is marked by a zero and a one.
 */
final class Delimited {
  private static final int ESCAPE = 0xFF;
  private static final int END = 1;
  private static final String MALFORMED =
      "The stored bytes were not written by this codec. Read them with the codec that wrote them.";

  private Delimited() {}

  /** Returns the size of all a codec's values, or -1 if they differ. */
  private static int sizeOf(Codec<?> codec) {
    if (codec instanceof DescendingCodec<?> descending) {
      return sizeOf(descending.ascending());
    }
    return codec instanceof FixedCodec<?> fixed ? fixed.size() : -1;
  }

  static <T> void write(Codec<T> codec, T value, ByteArrayOutputStream out) {
    byte[] bytes = codec.encode(value);
    if (sizeOf(codec) >= 0) {
      out.writeBytes(bytes);
      return;
    }
    for (byte next : bytes) {
      out.write(next);
      if (next == 0) {
        out.write(ESCAPE);
      }
    }
    out.write(0);
    out.write(END);
  }

  static <T> T read(Codec<T> codec, ByteBuffer in) {
    int size = sizeOf(codec);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    while (bytes.size() != size) {
      int next = nextOf(in);
      if (size < 0 && next == 0) {
        int marker = nextOf(in);
        if (marker == END) {
          break;
        }
        checkArgument(marker == ESCAPE, MALFORMED);
      }
      bytes.write(next);
    }
    return codec.decode(bytes.toByteArray());
  }

  private static int nextOf(ByteBuffer in) {
    checkArgument(in.hasRemaining(), MALFORMED);
    return in.get() & 0xFF;
  }

  static void requireEnd(ByteBuffer in) {
    checkArgument(!in.hasRemaining(), MALFORMED);
  }
}
