package dev.tegula.internal.key;

/** What an entry does to its key. */
public enum EntryKind {
  PUT(1),
  DELETE(2),

  /** A put that holds a {@link BlobHandle} in place of its value. Never in the WAL. */
  BLOB(3),

  /** A range tombstone from its key to before its value (unbounded if empty). Only in the WAL. */
  DELETE_RANGE(4),

  /** As {@link #PUT} and {@link #BLOB}, but the value is followed by when it expires. */
  EXPIRING(5),
  EXPIRING_BLOB(6),

  /**
   * A merge operand. It combines with the version beneath it only if both have the same expiry.
   * Different expiries mean that the older version had expired when the operand was written.
   */
  MERGE(7),
  EXPIRING_MERGE(8);

  /** The expiry of an entry that never expires. Others are milliseconds since the epoch. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final EntryKind[] BY_CODE = values();

  private final int code;

  EntryKind(int code) {
    this.code = code;
  }

  /** Returns the number that stands for this kind in every format. It fits in four bits. */
  public int code() {
    return code;
  }

  /** Returns whether a table may hold the kind of this code. */
  public static boolean isKnown(int code) {
    return PUT.code <= code && code <= EXPIRING_MERGE.code && code != DELETE_RANGE.code;
  }

  /** Returns whether the WAL may hold the kind of this code. */
  static boolean isLogged(int code) {
    return code == DELETE_RANGE.code || (isKnown(code) && !of(code).isBlob());
  }

  public static EntryKind of(int code) {
    return BY_CODE[code - 1];
  }

  public boolean isInline() {
    return this == PUT || this == EXPIRING;
  }

  public boolean isBlob() {
    return this == BLOB || this == EXPIRING_BLOB;
  }

  public boolean isOperand() {
    return code >= MERGE.code;
  }

  /**
   * Returns the kind for an inline put or an operand with the given expiry, which may be {@link
   * #NEVER}.
   */
  public static EntryKind of(boolean operand, long expiry) {
    return expiry == NEVER ? (operand ? MERGE : PUT) : (operand ? EXPIRING_MERGE : EXPIRING);
  }

  /** Returns the size of the expiry that follows the value or blob handle, or zero. */
  public int suffix() {
    return code >= EXPIRING.code && this != MERGE ? Long.BYTES : 0;
  }

  /** Returns the blob kind for an inline put, and the inline kind for a blob. */
  public EntryKind converted() {
    return suffix() == 0 ? (isInline() ? BLOB : PUT) : (isInline() ? EXPIRING_BLOB : EXPIRING);
  }

  /** Returns whether a value of this length, suffix included, is valid for this kind. */
  public boolean allows(int length) {
    int size = length - suffix();
    return isBlob() ? size == BlobHandle.SIZE || size == BlobHandle.SYNTHETIC_SIZE : size >= 0;
  }
}
