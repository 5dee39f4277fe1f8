package dev.tegula.kafka;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.tegula.KeyRange;
import dev.tegula.StoreException;
import dev.tegula.WriteBatch;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The encoding of a state store's entries as Tegula keys. An <em>entry key</em> is the key in the
 * changelog: the user's key, followed in window and session stores by a suffix that starts with a
 * timestamp.
 *
 * <pre>
 * row:   tag u8 | segment u64, if there is a time | entry key  -&gt;  value
 * index: tag + 1 u8 | suffix | user's key                      -&gt;  nothing
 * </pre>
 *
 * <p>Rows sort in the order that Streams' record cache expects when it merges them with its own
 * entries. No tag is zero, so keys that start with a zero byte are free for the store's metadata.
 *
 * @param interval the time span of a segment in milliseconds, or zero for a key-value store
 * @param indexed whether there is also an index by time
 * @param tag the first byte of row keys, 1 or 3. A migration copies the entries to the other tag
 */
record StoreSchema(Kind kind, ValueFormat format, long interval, boolean indexed, int tag) {
  static final byte[] KEY = {0, 'L'};

  private static final int VERSION = 2;
  private static final int FIRST_TAG = 1;
  private static final int SECOND_TAG = 3;
  private static final byte[] NOTHING = {};

  /** Takes the writes of rows. A null value deletes. */
  interface RowSink {
    void accept(byte[] row, byte @Nullable [] value);
  }

  /** The kinds of store. Their names are stored. */
  enum Kind {
    KEY_VALUE(0),
    /**
     * The suffix is the window's start time and a sequence number that distinguishes duplicates.
     */
    WINDOW(Long.BYTES + Integer.BYTES),
    /** The suffix is the session's end time and start time. */
    SESSION(2 * Long.BYTES);

    final int suffix;

    Kind(int suffix) {
      this.suffix = suffix;
    }
  }

  StoreSchema(Kind kind, ValueFormat format, long interval, boolean indexed) {
    this(kind, format, interval, indexed, FIRST_TAG);
  }

  /**
   * Returns this schema with the stored schema's tag if they are otherwise equal, and with the
   * other tag if a migration is needed.
   */
  StoreSchema after(StoreSchema stored) {
    StoreSchema same = new StoreSchema(kind, format, interval, indexed, stored.tag);
    return same.equals(stored) ? same : same.withOtherTag();
  }

  /** Returns this schema with the other tag. */
  StoreSchema withOtherTag() {
    return new StoreSchema(kind, format, interval, indexed, FIRST_TAG + SECOND_TAG - tag);
  }

  /** Returns the range of all rows and their index. */
  KeyRange everything() {
    return KeyRange.between(new byte[] {(byte) tag}, new byte[] {(byte) (tag + 2)});
  }

  KeyRange rows() {
    return KeyRange.prefix(new byte[] {(byte) tag});
  }

  /** Returns the length of the user's key in an entry key. */
  int keyLength(byte[] entry) {
    return entry.length - kind.suffix;
  }

  long time(byte[] entry) {
    return ByteBuffer.wrap(entry).getLong(keyLength(entry));
  }

  long segment(long time) {
    return Math.max(time, 0) / interval;
  }

  byte[] row(byte[] entry) {
    return row(kind == Kind.KEY_VALUE ? 0 : segment(time(entry)), entry);
  }

  /** Returns the row key for an entry key, or a row key prefix for a prefix of one. */
  byte[] row(long segment, byte[] entry) {
    ByteBuffer row = ByteBuffer.allocate(head() + entry.length).put((byte) tag);
    return (kind == Kind.KEY_VALUE ? row : row.putLong(segment)).put(entry).array();
  }

  byte[] entryOfRow(byte[] row) {
    return Arrays.copyOfRange(row, head(), row.length);
  }

  private int head() {
    return kind == Kind.KEY_VALUE ? 1 : 1 + Long.BYTES;
  }

  /** Returns the lower bound of the index keys for a timestamp. */
  byte[] index(long time) {
    return ByteBuffer.allocate(1 + Long.BYTES).put((byte) (tag + 1)).putLong(time).array();
  }

  private byte[] index(byte[] entry) {
    return ByteBuffer.allocate(1 + entry.length)
        .put((byte) (tag + 1))
        .put(entry, keyLength(entry), kind.suffix)
        .put(entry, 0, keyLength(entry))
        .array();
  }

  byte[] entryOfIndex(byte[] index) {
    int key = 1 + kind.suffix;
    return ByteBuffer.allocate(index.length - 1)
        .put(index, key, index.length - key)
        .put(index, 1, kind.suffix)
        .array();
  }

  /** Adds the writes that set an entry, or delete it if the value is null. */
  void add(RowSink rows, byte[] entry, byte @Nullable [] value) {
    rows.accept(row(entry), value);
    if (indexed) {
      rows.accept(index(entry), value == null ? null : NOTHING);
    }
  }

  static RowSink into(WriteBatch batch) {
    return (row, value) -> {
      if (value == null) {
        batch.delete(row);
      } else {
        batch.put(row, value);
      }
    };
  }

  /** Returns the ranges that hold all segments before {@code segment}. */
  List<KeyRange> before(long segment) {
    KeyRange rows = KeyRange.between(row(0, NOTHING), row(segment, NOTHING));
    return indexed
        ? List.of(rows, KeyRange.between(index(0), index(segment * interval)))
        : List.of(rows);
  }

  byte[] encode() {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeByte(VERSION);
    out.writeUTF(kind.name());
    out.writeUTF(format.name());
    out.writeLong(interval);
    out.writeBoolean(indexed);
    out.writeByte(tag);
    return out.toByteArray();
  }

  /** Returns the layout version of an encoded schema. */
  static int version(byte[] bytes) {
    return Byte.toUnsignedInt(bytes[0]);
  }

  static StoreSchema decode(byte[] bytes) {
    ByteArrayDataInput in = ByteStreams.newDataInput(bytes);
    int version = in.readUnsignedByte();
    if (version > VERSION) {
      throw new StoreException(
          "Its layout has version " + version + ", which needs a later release of Tegula.");
    }
    return new StoreSchema(
        Kind.valueOf(in.readUTF()),
        ValueFormat.valueOf(in.readUTF()),
        in.readLong(),
        in.readBoolean(),
        in.readByte());
  }
}
