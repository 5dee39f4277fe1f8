package dev.tegula;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One write of a {@link Commit}. Its arrays belong to the caller, and are compared by identity. */
@SuppressWarnings("ArrayRecordComponent")
public sealed interface Change {
  /** Returns the name of the keyspace, which is empty for the default one. */
  String keyspace();

  /** Sets the value of a key, which may expire. */
  record Put(String keyspace, byte[] key, byte[] value, Optional<Instant> expiry)
      implements Change {}

  /** Removes a key. */
  record Delete(String keyspace, byte[] key) implements Change {}

  /**
   * Removes the keys from {@code from} to before {@code to}, which is null if the range has no end.
   */
  record DeleteRange(String keyspace, byte[] from, byte @Nullable [] to) implements Change {}

  /** Merges an operand into a key's value. The expiry is that of the result. */
  record Merge(String keyspace, byte[] key, byte[] operand, Optional<Instant> expiry)
      implements Change {}

  /**
   * A {@linkplain Keyspace#load bulk load}. Its entries are not in the log, so they must be read
   * from the store.
   */
  record Load(String keyspace) implements Change {}

  /** Removes a keyspace and all its keys. */
  record DropKeyspace(String keyspace) implements Change {}
}
