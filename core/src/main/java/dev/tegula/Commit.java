package dev.tegula;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.feed.LoggedCommit;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.LogHistory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change to a store, as a {@link ChangeFeed} gives it: a write, batch or transaction, a
 * bulk load, or a dropped keyspace. Immutable.
 */
public final class Commit {
  private final LoggedCommit logged;

  Commit(LoggedCommit logged) {
    this.logged = logged;
  }

  /**
   * Returns the commit's sequence number. Pass it to {@link Store#changes} to resume after this
   * commit. Numbers always increase, but not always by one.
   */
  public long sequence() {
    return logged.position();
  }

  /**
   * Returns whether this commit consists of ordinary writes. Otherwise its only change is a bulk
   * load or a dropped keyspace.
   */
  public boolean isBatch() {
    return logged instanceof LoggedCommit.Writes;
  }

  /** Returns a copy of its changes, in order. */
  public List<Change> changes() {
    if (logged instanceof LoggedCommit.Event other) {
      String name = other.event().keyspace().name();
      return List.of(
          other.event().kind() == LogHistory.Kind.LOAD
              ? new Change.Load(name)
              : new Change.DropKeyspace(name));
    }
    List<Change> changes = new ArrayList<>();
    forEachWrite(
        keyspace ->
            (kind, bytes, keyAt, keyLength, valueLength) ->
                changes.add(change(keyspace.name(), kind, bytes, keyAt, keyLength, valueLength)));
    return Collections.unmodifiableList(changes);
  }

  private static Change change(
      String keyspace, EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
    int valueEnd = keyAt + keyLength + valueLength - kind.suffix();
    byte[] key = Arrays.copyOfRange(bytes, keyAt, keyAt + keyLength);
    byte[] value = Arrays.copyOfRange(bytes, keyAt + keyLength, valueEnd);
    long millis = kind.suffix() == 0 ? EntryKind.NEVER : Bytes.getLong(bytes, valueEnd);
    Optional<Instant> expiry =
        millis == EntryKind.NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
    return switch (kind) {
      case DELETE -> new Change.Delete(keyspace, key);
      case DELETE_RANGE -> new Change.DeleteRange(keyspace, key, value.length == 0 ? null : value);
      case MERGE, EXPIRING_MERGE -> new Change.Merge(keyspace, key, value, expiry);
      default -> new Change.Put(keyspace, key, value, expiry);
    };
  }

  /**
   * Returns a batch that makes the same changes to another store, whose keys then expire at the
   * same times. A keyspace that the store lacks is created now, with the options that it has in the
   * source.
   *
   * @throws IllegalStateException unless this {@link #isBatch}
   */
  public WriteBatch toBatch(Store replica) {
    Arguments.present(replica, "replica");
    if (logged instanceof LoggedCommit.Event other) {
      throw new IllegalStateException(
          (other.event().kind() == LogHistory.Kind.LOAD
                  ? "Commit %s is a bulk load into the keyspace '%s', whose entries are not in the log. Start the replica again from a new backup."
                  : "Commit %s drops the keyspace '%s', which a batch cannot do. Call dropKeyspace on the replica instead.")
              .formatted(sequence(), other.event().keyspace().name()));
    }
    WriteBatch batch = new WriteBatch();
    forEachWrite(keyspace -> batch.copierTo(replica.keyspaceLike(keyspace)));
    return batch;
  }

  /** Gives each write to the visitor of its keyspace. */
  private void forEachWrite(Function<KeyspaceDefinition, Batch.Visitor> visitors) {
    LoggedCommit.Writes writes = (LoggedCommit.Writes) logged;
    writes
        .batch()
        .forEach(
            new Batch.Visitor() {
              private int keyspace = KeyspaceDefinition.DEFAULT_ID;
              private Batch.@Nullable Visitor current;

              @Override
              public void keyspace(int id) {
                keyspace = id;
                current = null;
              }

              @Override
              public void visit(
                  EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
                current =
                    current == null
                        ? visitors.apply(requireNonNull(writes.keyspaces().get(keyspace)))
                        : current;
                current.visit(kind, bytes, keyAt, keyLength, valueLength);
              }
            });
  }

  @Override
  public String toString() {
    return "Commit["
        + sequence()
        + ", "
        + (logged instanceof LoggedCommit.Writes writes
            ? writes.batch().count() + " writes"
            : changes().get(0))
        + "]";
  }
}
