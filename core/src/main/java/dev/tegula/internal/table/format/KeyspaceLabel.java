package dev.tegula.internal.table.format;

import dev.tegula.internal.key.MergeOperator;

/** The keyspace that a table belongs to. Only salvage reads it, when the manifest is lost. */
public record KeyspaceLabel(int id, String name, String merger) {
  public static final KeyspaceLabel DEFAULT = new KeyspaceLabel(0, "", MergeOperator.NONE.name);

  /** Returns the most bytes that its text takes. */
  long size() {
    return 3L * (name.length() + merger.length());
  }
}
