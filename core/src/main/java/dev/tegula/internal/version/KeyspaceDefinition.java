package dev.tegula.internal.version;

import java.util.Map;

/**
 * What the manifest knows of a keyspace, apart from its files.
 *
 * @param id never used again in the store. The default keyspace has zero, and the empty name
 * @param hashed whether its tree is in hash order
 * @param options those that it keeps. The default keyspace has the store's instead
 */
public record KeyspaceDefinition(int id, String name, boolean hashed, Map<String, String> options) {
  public static final int DEFAULT_ID = 0;

  public static KeyspaceDefinition ofDefault(boolean hashed) {
    return new KeyspaceDefinition(DEFAULT_ID, "", hashed, Map.of());
  }
}
