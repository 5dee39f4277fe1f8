package dev.tegula.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Numbered records, computed rather than stored so that they take no heap and no cache from the
 * store. Keys are 16 bytes, distinct, and in random order; values are incompressible unless they
 * are {@code text}, and begin as their keys do so that a read can be checked cheaply.
 */
public record Dataset(int records, int valueSize, boolean text) {
  public static final int KEY_SIZE = 16;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** Each X stands for a random digit. */
  private static final byte[] JSON =
      """
      {"id":"XXXXXXXXXXXXXXXX","name":"customer XXXXXX","email":"userXXXXXXXX@example.com",\
      "status":"active","plan":"premium","address":{"street":"XXXX Main Street","city":"Springfield",\
      "zip":"XXXXX","country":"US"},"created":"2026-0X-1XT1X:2X:3XZ","tags":["retail","newsletter"],\
      "balance":"XXXXX"}"""
          .getBytes(US_ASCII);

  private static final int[] DIGITS =
      IntStream.range(0, JSON.length).filter(i -> JSON[i] == 'X').toArray();

  /** Creates a dataset whose values are incompressible. */
  public Dataset(int records, int valueSize) {
    this(records, valueSize, false);
  }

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
    long seed = (long) LONGS.get(key, 0);
    return text ? textValue(seed) : value(seed, valueSize);
  }

  private byte[] textValue(long seed) {
    byte[] value = new byte[valueSize];
    for (int start = Long.BYTES; start < valueSize; start += JSON.length) {
      System.arraycopy(JSON, 0, value, start, Math.min(JSON.length, valueSize - start));
      long bits = 0;
      for (int i = 0; i < DIGITS.length && start + DIGITS[i] < valueSize; i++) {
        bits = i % 8 == 0 ? mix(seed + start + i) : bits >>> Byte.SIZE;
        value[start + DIGITS[i]] = (byte) ('0' + (((bits & 0xFF) * 10) >>> Byte.SIZE));
      }
    }
    LONGS.set(value, 0, seed);
    return value;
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
