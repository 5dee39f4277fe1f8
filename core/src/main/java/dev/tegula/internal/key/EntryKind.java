package dev.tegula.internal.key;

/** What an entry does to its key. */
public enum EntryKind {
  PUT(1),
  DELETE(2),

  /** A put whose value is elsewhere, at an {@link BlobHandle}. The log has none of these. */
  BLOB(3),

  /** Deletes from its key to before its value, or to the end if that is empty. Only in the log. */
  DELETE_RANGE(4),

  /** As {@link #PUT} and {@link #BLOB}, but the value is followed by when it expires. */
  EXPIRING(5),
  EXPIRING_BLOB(6);

  /** The expiry of what has none. Others are milliseconds since the epoch. */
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
    return PUT.code <= code && code <= EXPIRING_BLOB.code && code != DELETE_RANGE.code;
  }

  /** Returns whether the log may hold it. */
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

  /** Returns how many bytes follow the value or the address. */
  public int suffix() {
    return code >= EXPIRING.code ? Long.BYTES : 0;
  }

  /** Returns the kind of the same put with its value moved out of the tree, or back into it. */
  public EntryKind converted() {
    return suffix() == 0 ? (isInline() ? BLOB : PUT) : (isInline() ? EXPIRING_BLOB : EXPIRING);
  }

  /** Returns whether so many bytes can follow the key of an entry of this kind. */
  public boolean allows(int length) {
    int size = length - suffix();
    return isBlob() ? size == BlobHandle.SIZE || size == BlobHandle.SYNTHETIC_SIZE : size >= 0;
  }
}
