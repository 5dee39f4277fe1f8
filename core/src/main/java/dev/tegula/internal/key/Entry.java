package dev.tegula.internal.key;

import dev.tegula.internal.io.BackingMemory;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.CacheLines;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One version of a key. A cursor refills the same entry at each step, so that scans and merges
 * allocate nothing. The value stays where it is, and can be read until the cursor moves.
 */
public final class Entry {
  /** About what a table adds to the key and value of an entry. */
  public static final int OVERHEAD = 8;

  static final BackingMemory SAFE = () -> {};
  private static final ByteBuffer NO_VALUE = ByteBuffer.allocate(0);

  public BackingMemory backing = SAFE;
  public byte[] key = new byte[32];
  public int keyLength;
  public long sequence;
  public EntryKind kind = EntryKind.PUT;
  public ByteBuffer values = NO_VALUE;
  public int valueOffset;

  /** Includes the {@linkplain EntryKind#suffix suffix}, if the kind has one. */
  public int valueLength;

  /** Sets the length of the key, keeping the bytes that it has. */
  public void resizeKey(int length) {
    if (length > key.length) {
      key = Arrays.copyOf(key, Math.max(length, 2 * key.length));
    }
    keyLength = length;
  }

  public void setKey(Entry other) {
    resizeKey(other.keyLength);
    System.arraycopy(other.key, 0, key, 0, keyLength);
  }

  @SuppressWarnings("ReferenceEquality") // A skipped assignment needs no GC write barrier.
  public void setValue(ByteBuffer source, int offset, int length) {
    if (values != source) {
      values = source;
    }
    valueOffset = offset;
    valueLength = length;
  }

  /**
   * Sets the kind. Skipping a redundant assignment avoids the garbage collector's write barrier.
   */
  public void setKind(EntryKind newKind) {
    if (kind != newKind) {
      kind = newKind;
    }
  }

  /** Copies another entry, replacing its inline value by a blob handle or the reverse. */
  public Entry setConverted(Entry other, byte[] value) {
    return set(other, other.kind.converted(), value);
  }

  /**
   * Takes the key, sequence number and expiry of another entry, with a kind and value of its own.
   */
  public Entry set(Entry other, EntryKind newKind, byte[] value) {
    setKey(other);
    sequence = other.sequence;
    return setValue(newKind, value, other.expiry());
  }

  /** Sets the kind, and a value on the heap. The expiry is kept only if the kind has one. */
  public Entry setValue(EntryKind newKind, byte[] value, long expiry) {
    ByteBuffer bytes =
        Bytes.wrap(newKind.suffix() == 0 ? value : Arrays.copyOf(value, value.length + Long.BYTES));
    if (newKind.suffix() > 0) {
      bytes.putLong(value.length, expiry);
    }
    kind = newKind;
    backing = SAFE;
    setValue(bytes, 0, bytes.capacity());
    return this;
  }

  public void becomeTombstone() {
    kind = EntryKind.DELETE;
    valueLength = 0;
  }

  public int compareKey(Entry other) {
    return Bytes.compare(key, keyLength, other.key, other.keyLength);
  }

  public int compareKey(byte[] other) {
    return Bytes.compare(key, keyLength, other, other.length);
  }

  /** Returns the size of the value or blob handle, without the suffix. */
  public int valueSize() {
    return valueLength - kind.suffix();
  }

  /** Returns when the entry expires, or {@link EntryKind#NEVER}. */
  public long expiry() {
    return kind.suffix() == 0
        ? EntryKind.NEVER
        : backing.guard(() -> values.getLong(valueOffset + valueSize()));
  }

  /** Decodes the blob handle of a {@linkplain EntryKind#isBlob blob} entry. */
  public BlobHandle handle() {
    try {
      BlobHandle handle = BlobHandle.read(values, valueOffset, valueSize(), sequence);
      backing.requireIntact();
      return handle;
    } catch (InternalError e) {
      backing.requireIntact();
      throw e;
    }
  }

  /** Starts to load the first bytes of the value. */
  public void prefetchValue(int most) {
    try {
      CacheLines.load(values, valueOffset, valueOffset + Math.min(most, valueLength));
      backing.requireIntact();
    } catch (InternalError e) {
      backing.requireIntact();
      throw e;
    }
  }

  public byte[] copyKey() {
    return Arrays.copyOf(key, keyLength);
  }

  public byte[] copyValue() {
    byte[] value = new byte[valueSize()];
    try {
      Bytes.copy(values, valueOffset, value, 0, value.length);
      backing.requireIntact();
      return value;
    } catch (InternalError e) {
      backing.requireIntact();
      throw e;
    }
  }

  /** Copies the value to a buffer that has room for it, and advances its position. */
  public void copyValue(ByteBuffer into) {
    try {
      into.put(into.position(), values, valueOffset, valueSize());
      backing.requireIntact();
      into.position(into.position() + valueSize());
    } catch (InternalError e) {
      backing.requireIntact();
      throw e;
    }
  }
}
