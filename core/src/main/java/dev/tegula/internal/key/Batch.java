package dev.tegula.internal.key;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.LongMath;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Encoder;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes to commit together, encoded as in the WAL.
 *
 * <pre>
 * write: kind u8 | key length varint | value length varint | key | value
 * switch: 15 u8 | keyspace id + 1 varint
 * </pre>
 *
 * <p>A switch names the keyspace of the writes that follow it. Before the first, and after a switch
 * to zero, writes are <em>unqualified</em>, which in the WAL means the default keyspace.
 */
public final class Batch {
  public static final int MAX_KEY = 64 << 10;
  public static final int MAX_VALUE = 256 << 20;

  /** A keyspace id that stands for whichever keyspace the batch is written to. */
  public static final int UNQUALIFIED = -1;

  private static final int SWITCH = 15;
  private static final int MAX_HEADER = 9;
  private static final byte[] NO_VALUE = {};

  /** Receives each write. Its value follows its key in the array, and includes any suffix. */
  public interface Visitor {
    void visit(EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength);

    /**
     * Receives the id of the keyspace that the next writes are to. At first that is the default, 0.
     */
    default void keyspace(int id) {}
  }

  private final Encoder writes = new Encoder();
  private int keyspace = UNQUALIFIED;
  private int count;
  private int largestValue = -1;
  private long userBytes;
  private boolean hasLifetimes;
  private boolean hasRanges;
  private boolean hasOperands;

  /** Decodes the rest of a WAL record, from the file named by {@code origin}. */
  public static Batch decode(Decoder in, Supplier<FileLocation> origin) {
    Batch batch = new Batch();
    batch.writes.reserve(in.remaining() + MAX_HEADER);
    while (in.remaining() > 0) {
      int code = in.getByte();
      if (code == SWITCH) {
        batch.use(readKeyspace(in));
      } else if (EntryKind.isLogged(code)) {
        readWrite(EntryKind.of(code), in, batch::copy);
      } else {
        throw origin.get().unknown("entry kind " + code);
      }
    }
    checkArgument(batch.count() > 0, "a batch is empty");
    return batch;
  }

  private static int readKeyspace(Decoder in) {
    return in.getVarint(Integer.MAX_VALUE) - 1;
  }

  private static void readWrite(EntryKind kind, Decoder in, Visitor visitor) {
    int keyLength = in.getVarint(MAX_KEY);
    int valueLength = in.getVarint(MAX_VALUE + kind.suffix());
    checkArgument(valueLength >= kind.suffix(), "an expiry is missing");
    visitor.visit(kind, in.array(), in.skip(keyLength + valueLength), keyLength, valueLength);
  }

  /** Adds a write that a {@link Visitor} was given. */
  public void copy(EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
    begin(kind, keyLength, valueLength - kind.suffix());
    writes.put(bytes, keyAt, keyLength + valueLength);
  }

  /** Sends the writes that follow to a keyspace, and returns this batch. */
  public Batch use(int id) {
    if (id != keyspace) {
      writes.reserve(MAX_HEADER);
      writes.putByte(SWITCH);
      writes.putVarint(id + 1L);
      keyspace = id;
    }
    return this;
  }

  /** Adds a put, or a deletion if the value is null. */
  public void add(byte[] key, byte @Nullable [] value) {
    add(key, value, EntryKind.NEVER);
  }

  /**
   * Adds a write with an expiry. A negative expiry is a time to live, which {@link #resolve} turns
   * into a time.
   */
  public void add(byte[] key, byte @Nullable [] value, long expiry) {
    if (value == null) {
      add(EntryKind.DELETE, key, NO_VALUE);
    } else if (expiry == EntryKind.NEVER) {
      add(EntryKind.PUT, key, value);
    } else {
      add(EntryKind.EXPIRING, key, value);
      writes.putLong(expiry);
      hasLifetimes |= expiry < 0;
    }
  }

  /**
   * Adds a merge operand. Unless {@code expiry} is an absolute time, the commit gives the operand
   * the expiry of the key's current value. If the key has no value, a negative expiry is used as a
   * time to live.
   */
  public void addOperand(byte[] key, byte[] operand, long expiry) {
    add(EntryKind.of(true, expiry), key, operand);
    if (expiry != EntryKind.NEVER) {
      writes.putLong(expiry);
    }
  }

  /** Adds a range tombstone over a range that is not empty. A null end is unbounded. */
  public void addRange(byte[] from, byte @Nullable [] to) {
    add(EntryKind.DELETE_RANGE, from, to == null ? NO_VALUE : to);
  }

  private void add(EntryKind kind, byte[] key, byte[] value) {
    begin(kind, key.length, value.length);
    writes.put(key, 0, key.length);
    writes.put(value, 0, value.length);
  }

  private void begin(EntryKind kind, int keyLength, int valueSize) {
    // If the heap runs out, it does so here, before half a write is in the batch.
    writes.reserve(MAX_HEADER + keyLength + valueSize + kind.suffix());
    writes.putByte(kind.code());
    writes.putVarint(keyLength);
    writes.putVarint(valueSize + kind.suffix());
    userBytes += keyLength + valueSize;
    count++;
    hasRanges |= kind == EntryKind.DELETE_RANGE;
    hasOperands |= kind.isOperand();
    if (kind.isInline() || kind.isOperand()) {
      largestValue = Math.max(largestValue, valueSize);
    }
  }

  /**
   * Returns this batch, or a copy in which each time to live has become an expiry time, and the
   * unqualified writes are to the given keyspace.
   */
  public Batch resolve(InstantSource clock, int target) {
    if (!hasLifetimes && target == 0) {
      return this;
    }
    long now = clock.millis();
    Batch resolved = new Batch();
    resolved.writes.reserve(writes.size() + 2 * MAX_HEADER);
    resolved.use(target);
    for (Decoder in = new Decoder(writes.array(), 0, writes.size()); in.remaining() > 0; ) {
      int code = in.getByte();
      if (code == SWITCH) {
        int id = readKeyspace(in);
        resolved.use(id == UNQUALIFIED ? target : id);
      } else {
        readWrite(EntryKind.of(code), in, resolved::copy);
        int at = resolved.writes.size() - Long.BYTES;
        long expiry =
            code == EntryKind.EXPIRING.code() ? Bytes.getLong(resolved.writes.array(), at) : 0;
        if (expiry < 0) {
          Bytes.setLong(resolved.writes.array(), at, expiryAfter(now, -expiry));
        }
      }
    }
    return resolved;
  }

  /** Returns bytes that sort after every key. */
  public static byte[] afterAllKeys() {
    byte[] bytes = new byte[MAX_KEY + 1];
    Arrays.fill(bytes, (byte) 0xFF);
    return bytes;
  }

  /**
   * Returns an expiry as an absolute time. A negative expiry is a time to live, which starts now.
   */
  public static long resolve(long expiry, InstantSource clock) {
    return expiry < 0 ? expiryAfter(clock.millis(), -expiry) : expiry;
  }

  public static long expiryAfter(long now, long lifetime) {
    return Math.max(0, LongMath.saturatedAdd(now, lifetime));
  }

  public void forEach(Visitor visitor) {
    forEach(new Decoder(writes.array(), 0, writes.size()), visitor);
  }

  /** Visits encoded writes without copying them. */
  public static void forEach(Decoder in, Visitor visitor) {
    while (in.remaining() > 0) {
      int code = in.getByte();
      if (code == SWITCH) {
        visitor.keyspace(Math.max(0, readKeyspace(in)));
      } else {
        checkArgument(EntryKind.isLogged(code), "a write has an unknown kind");
        readWrite(EntryKind.of(code), in, visitor);
      }
    }
  }

  /** Returns the ids of the keyspaces that have a write of the given kinds in this batch. */
  public Set<Integer> keyspaces(Predicate<EntryKind> kinds) {
    Set<Integer> ids = new TreeSet<>();
    forEach(
        new Visitor() {
          private int current;

          @Override
          public void keyspace(int id) {
            current = id;
          }

          @Override
          public void visit(
              EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
            if (kinds.test(kind)) {
              ids.add(current);
            }
          }
        });
    return ids;
  }

  public void clear() {
    writes.clear();
    keyspace = UNQUALIFIED;
    count = 0;
    largestValue = -1;
    userBytes = 0;
    hasLifetimes = false;
    hasRanges = false;
    hasOperands = false;
  }

  public Encoder encoded() {
    return writes;
  }

  public int count() {
    return count;
  }

  public boolean hasOperands() {
    return hasOperands;
  }

  public boolean hasRanges() {
    return hasRanges;
  }

  /** Returns the size of the largest value, or -1 if there is no put or operand. */
  public int largestValue() {
    return largestValue;
  }

  /** Returns the size of the keys and values alone. */
  public long userBytes() {
    return userBytes;
  }
}
