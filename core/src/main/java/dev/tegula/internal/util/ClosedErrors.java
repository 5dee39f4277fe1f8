package dev.tegula.internal.util;

/** The errors for using something after it was closed. */
public final class ClosedErrors {
  private ClosedErrors() {}

  public static IllegalStateException store() {
    return new IllegalStateException("The store is closed. Open it again to use it.");
  }

  public static IllegalStateException keyspace(String name) {
    return new IllegalStateException(
        "The keyspace '" + name + "' has been dropped. Call Store.keyspace to create it again.");
  }

  public static IllegalStateException transaction() {
    return new IllegalStateException(
        "The transaction has been committed or closed. Begin another.");
  }

  public static IllegalStateException writtenKeyspace() {
    return new IllegalStateException(
        "The write is to a keyspace that has been dropped. Call Store.keyspace to create it again.");
  }

  public static IllegalStateException snapshot() {
    return new IllegalStateException("The snapshot is closed. Take another.");
  }

  public static IllegalStateException cursor() {
    return new IllegalStateException(
        "The cursor is closed, or its store is closed, or its keyspace has been dropped. Start another scan.");
  }
}
