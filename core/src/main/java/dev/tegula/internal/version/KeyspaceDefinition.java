package dev.tegula.internal.version;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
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

  /** Returns a name, or throws if no named keyspace can have it. */
  public static String checkName(String name) {
    checkArgument(
        !name.isEmpty(),
        "A keyspace's name must not be empty. The store itself is the default keyspace.");
    checkArgument(
        UTF_8.newEncoder().canEncode(name),
        "A keyspace's name must be valid Unicode, but this one has half a surrogate pair.");
    int bytes = Utf8.encodedLength(name);
    checkArgument(
        bytes <= 255,
        "A keyspace's name of %s bytes in UTF-8 is over the limit of 255. Shorten it.",
        bytes);
    return name;
  }
}
