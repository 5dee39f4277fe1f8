package dev.tegula.internal.table.format;

/** The keyspace that a table belongs to. Only salvage reads it, when the manifest is lost. */
public record KeyspaceLabel(int id, String name) {
  public static final KeyspaceLabel DEFAULT = new KeyspaceLabel(0, "");
}
