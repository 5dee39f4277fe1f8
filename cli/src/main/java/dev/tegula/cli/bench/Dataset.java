package dev.tegula.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Numbered records, computed rather than stored so that they take no heap and no cache from the
 * store. Keys are 16 bytes, distinct, and in random order; values are incompressible, and begin as
 * their keys do so that a read can be checked cheaply.
 */
public record Dataset(int records, int valueSize) {
  public static final int KEY_SIZE = 16;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  public Dataset {
    checkArgument(records > 0, "records must be at least 1, not %s", records);
    checkArgument(valueSize >= Long.BYTES, "valueSize must be at least 8, not %s", valueSize);
  }

  public long size() {
    return (long) records * (KEY_SIZE + valueSize);
  }

  public byte[] key(long number) {
    byte[] key = new byte[KEY_SIZE];
    LONGS.set(key, 0, mix(number));
    LONGS.set(key, Long.BYTES, mix(~number));
    return key;
  }

  public static byte[] ascendingKey(long number) {
    byte[] key = new byte[KEY_SIZE];
    LONGS.set(key, 0, number);
    return key;
  }

  public byte[] presentKey() {
    return key(ThreadLocalRandom.current().nextInt(records));
  }

  /**
   * Returns a key that is absent but lies among the records' keys, so that no key range check can
   * rule it out.
   */
  public byte[] absentKey() {
    return key((long) records + ThreadLocalRandom.current().nextInt(records));
  }

  public byte[] value(byte[] key) {
    return value((long) LONGS.get(key, 0), valueSize);
  }

  /** Returns an incompressible value that begins with its seed. */
  static byte[] value(long seed, int valueSize) {
    byte[] value = new byte[valueSize];
    for (int offset = Long.BYTES; offset < valueSize; offset += Long.BYTES) {
      LONGS.set(value, Math.min(offset, valueSize - Long.BYTES), mix(seed + offset));
    }
    LONGS.set(value, 0, seed);
    return value;
  }

  /** Returns {@code value} if it is the value of {@code key}, and throws if not. */
  public byte[] checked(byte[] key, byte @Nullable [] value) {
    return check((long) LONGS.get(key, 0), valueSize, value);
  }

  static byte[] check(long seed, int valueSize, byte @Nullable [] value) {
    if (value == null || value.length != valueSize || (long) LONGS.get(value, 0) != seed) {
      throw new IllegalStateException("The store lost a record, or returned the wrong value.");
    }
    return value;
  }

  /** SplitMix64's finaliser. It is one-to-one, so distinct numbers give distinct keys. */
  static long mix(long x) {
    x = (x ^ (x >>> 30)) * 0xBF58476D1CE4E5B9L;
    x = (x ^ (x >>> 27)) * 0x94D049BB133111EBL;
    return x ^ (x >>> 31);
  }
}
