package dev.tegula.internal.util;

/** The errors for using something after it was closed. */
public final class ClosedErrors {
  private ClosedErrors() {}

  public static IllegalStateException store() {
    return new IllegalStateException("The store is closed. Open it again to use it.");
  }

  public static IllegalStateException snapshot() {
    return new IllegalStateException("The snapshot is closed. Take another.");
  }

  public static IllegalStateException cursor() {
    return new IllegalStateException("The cursor is closed, or its store is. Start another scan.");
  }
}
