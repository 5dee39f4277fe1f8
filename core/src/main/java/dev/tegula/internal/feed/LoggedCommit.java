package dev.tegula.internal.feed;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.LogHistory;
import java.util.Map;

/** A commit that a change feed has read. */
public sealed interface LoggedCommit {
  /** Returns its {@linkplain LogHistory position}. */
  long position();

  /** A batch from the WAL, and the keyspaces that there were, by id. */
  record Writes(long position, Batch batch, Map<Integer, KeyspaceDefinition> keyspaces)
      implements LoggedCommit {}

  /** A bulk load, or the drop of a keyspace. */
  record Event(LogHistory.Event event) implements LoggedCommit {
    @Override
    public long position() {
      return event.position();
    }
  }
}
