package dev.tegula.kafka;

import java.util.Collection;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.jspecify.annotations.Nullable;

/**
 * The lifecycle of a state store, which Streams may open and close any number of times. One thread
 * at a time does that, while queries may come from any thread.
 *
 * <p>The store keeps its own changelog offsets. Otherwise Streams would hide it in a wrapper that
 * is no session store, and would restore sessions with headers in the wrong format.
 *
 * @param <T> the class through which the entries of an open store are accessed
 */
abstract class TegulaStateStore<T> implements StateStore {
  private record Open<T>(BackingStore backing, T entries) {}

  private final String name;
  private volatile @Nullable Open<T> open;

  TegulaStateStore(String name) {
    this.name = name;
  }

  abstract StoreSchema schema(StoreConfig config);

  abstract T entriesOf(BackingStore backing);

  /** Applies records of the changelog. A null value deletes. */
  abstract void restore(Collection<KeyValue<byte[], byte[]>> records);

  /** Runs an interactive query. The caller sets the result's position. */
  abstract QueryResult<?> answer(Query<?> query);

  private Open<T> open() {
    Open<T> now = open;
    if (now == null) {
      throw new InvalidStateStoreException("The store " + name + " is closed.");
    }
    return now;
  }

  final T entries() {
    return open().entries;
  }

  @Override
  public final void init(StateStoreContext context, StateStore root) {
    close();
    StoreConfig config = StoreConfig.from(context.appConfigs());
    BackingStore backing = BackingStore.open(name, schema(config), context, config);
    try {
      open = new Open<>(backing, entriesOf(backing));
      context.register(root, (BatchingStateRestoreCallback) this::restore);
    } catch (RuntimeException e) {
      open = null;
      try (backing) {
        throw e;
      }
    }
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final boolean persistent() {
    return true;
  }

  @Override
  public final boolean isOpen() {
    return open != null;
  }

  @Override
  public final Position getPosition() {
    Open<T> now = open;
    return now == null ? Position.emptyPosition() : now.backing.position;
  }

  @Override
  @SuppressWarnings("deprecation") // Streams still asks, and the default is false.
  public final boolean managesOffsets() {
    return true;
  }

  @Override
  public final @Nullable Long committedOffset(TopicPartition partition) {
    return open().backing.committedOffset(partition);
  }

  @Override
  public final void commit(Map<TopicPartition, Long> changelogOffsets) {
    Open<T> now = open;
    if (now != null) {
      now.backing.commit(changelogOffsets);
    }
  }

  @Override
  @SuppressWarnings("unchecked") // Each kind of query fixes the type of its result.
  public final <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
    long start = System.nanoTime();
    Position position = getPosition();
    QueryResult<?> result;
    synchronized (position) {
      try {
        int partition = open().backing.partition();
        result =
            Positions.reaches(position, bound, partition)
                ? answer(query)
                : QueryResult.notUpToBound(position, bound, partition);
      } catch (RuntimeException e) {
        result = QueryResult.forFailure(FailureReason.STORE_EXCEPTION, e.toString());
      }
      result.setPosition(position.copy());
    }
    if (config.isCollectExecutionInfo()) {
      result.addExecutionInfo("Handled by Tegula in " + (System.nanoTime() - start) + "ns");
    }
    return (QueryResult<R>) result;
  }

  @Override
  public final void close() {
    Open<T> was = open;
    open = null;
    if (was != null) {
      was.backing.close();
    }
  }
}
