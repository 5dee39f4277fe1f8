package dev.tegula.internal.entry;

/** What an entry does to its key. */
public enum Kind {
  PUT(1),
  DELETE(2);

  private final int code;

  Kind(int code) {
    this.code = code;
  }

  /** Returns the number that stands for this kind in every format. It fits in four bits. */
  public int code() {
    return code;
  }

  public static boolean isKnown(int code) {
    return code == PUT.code || code == DELETE.code;
  }

  /** Returns the kind of a code that {@link #isKnown}. */
  public static Kind of(int code) {
    return code == PUT.code ? PUT : DELETE;
  }
}
