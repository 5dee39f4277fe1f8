package dev.tegula.internal.entry;

/** What an entry does to its key. */
public enum Kind {
  PUT(1),
  DELETE(2),

  /** A put whose value is elsewhere, at an {@link Address}. The log has none of these. */
  ADDRESS(3);

  private final int code;

  Kind(int code) {
    this.code = code;
  }

  /** Returns the number that stands for this kind in every format. It fits in four bits. */
  public int code() {
    return code;
  }

  /** Returns whether an entry of this kind can have a value of this size. */
  public boolean allows(int valueLength) {
    return this != ADDRESS || valueLength == Address.SIZE;
  }

  public static boolean isKnown(int code) {
    return PUT.code <= code && code <= ADDRESS.code;
  }

  /** Returns the kind of a code that {@link #isKnown}. */
  public static Kind of(int code) {
    return code == PUT.code ? PUT : code == DELETE.code ? DELETE : ADDRESS;
  }
}
