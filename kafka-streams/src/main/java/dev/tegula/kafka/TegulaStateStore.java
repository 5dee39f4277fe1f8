package dev.tegula.kafka;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.IsolationLevel;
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
 * <p>From Kafka 4.3 the store keeps its own changelog offsets. Otherwise Streams would hide it in a
 * wrapper that is no session store, and would restore sessions with headers in the wrong format.
 *
 * @param <T> the class through which the entries of an open store are accessed
 */
abstract class TegulaStateStore<T> implements StateStore {
  private record Open<T>(BackingStore backing, T entries) {}

  private final String name;
  private final AtomicReference<@Nullable Open<T>> open;

  /** What this object's reads see. A view at another level shares the open store. */
  final IsolationLevel isolation;

  TegulaStateStore(String name) {
    this.name = name;
    this.open = new AtomicReference<>();
    this.isolation = IsolationLevel.READ_UNCOMMITTED;
  }

  /** Creates a view of a store. */
  TegulaStateStore(TegulaStateStore<T> store, IsolationLevel isolation) {
    this.name = store.name;
    this.open = store.open;
    this.isolation = isolation;
  }

  /** Returns a view of this store that reads at an isolation level. */
  abstract TegulaStateStore<T> view(IsolationLevel level);

  abstract StoreSchema schema(StoreConfig config);

  abstract T entriesOf(BackingStore backing);

  /** Applies records of the changelog. A null value deletes. */
  abstract void restore(Collection<KeyValue<byte[], byte[]>> records);

  /** Runs an interactive query. The caller sets the result's position. */
  abstract QueryResult<?> answer(Query<?> query);

  /** Returns the store unless it is closed. */
  private @Nullable Open<T> ifOpen() {
    Open<T> last = open.get();
    return last == null || last.backing.isClosed() ? null : last;
  }

  private Open<T> require(@Nullable Open<T> now) {
    if (now == null) {
      throw new InvalidStateStoreException("The store " + name + " is closed.");
    }
    return now;
  }

  private Open<T> open() {
    return require(ifOpen());
  }

  final T entries() {
    return open().entries;
  }

  /** Returns the entries even of a store that has been closed, whose scans then find nothing. */
  final T lastEntries() {
    return require(open.get()).entries;
  }

  @Override
  public final void init(StateStoreContext context, StateStore root) {
    close();
    BackingStore backing = openIn(context);
    try {
      context.register(
          root,
          (BatchingStateRestoreCallback)
              records -> {
                // Kafka's session suite restores a store that it has closed.
                if (!isOpen()) {
                  openIn(context);
                }
                restore(records);
              });
    } catch (RuntimeException e) {
      try (backing) {
        throw e;
      }
    }
  }

  private BackingStore openIn(StateStoreContext context) {
    StoreConfig config = StoreConfig.from(context.appConfigs());
    BackingStore backing = BackingStore.open(name, schema(config), context, config);
    try {
      open.set(new Open<>(backing, entriesOf(backing)));
      return backing;
    } catch (RuntimeException e) {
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
    return ifOpen() != null;
  }

  @Override
  public final Position getPosition() {
    Open<T> now = ifOpen();
    return now == null ? Position.emptyPosition() : now.backing.position();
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
    Open<T> now = ifOpen();
    if (now != null) {
      now.backing.commit(changelogOffsets);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Before Kafka 4.3, Streams calls this and not commit.
  public final void flush() {
    Open<T> now = ifOpen();
    if (now != null) {
      now.backing.flush();
    }
  }

  @Override
  public final long approximateNumUncommittedBytes() {
    Open<T> now = ifOpen();
    return now == null ? 0 : now.backing.uncommittedBytes();
  }

  @Override
  @SuppressWarnings("unchecked") // Each kind of query fixes the type of its result.
  public final <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
    long start = System.nanoTime();
    IsolationLevel level = KafkaFeatures.TRANSACTIONS ? config.getIsolationLevel() : isolation;
    QueryResult<?> result;
    Position position = getPosition();
    synchronized (position) {
      Position seen = position;
      try {
        BackingStore backing = open().backing;
        int partition = backing.context.taskId().partition();
        seen = backing.positionAt(level);
        result =
            Positions.reaches(seen, bound, partition)
                ? view(level).answer(query)
                : QueryResult.notUpToBound(seen, bound, partition);
      } catch (RuntimeException e) {
        result = QueryResult.forFailure(FailureReason.STORE_EXCEPTION, e.toString());
      }
      result.setPosition(seen.copy());
    }
    if (config.isCollectExecutionInfo()) {
      result.addExecutionInfo("Handled by Tegula in " + (System.nanoTime() - start) + "ns");
    }
    return (QueryResult<R>) result;
  }

  @Override
  public final void close() {
    Open<T> was = ifOpen();
    if (was != null) {
      was.backing.close();
    }
  }
}
