package dev.tegula.ycsb;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * A YCSB binding for an embedded {@link Engine}. A subclass only opens its engine, so any two
 * subclasses store the same keys and values at the same cost.
 *
 * <p>A client belongs to one thread. Clients that name the same directory share one engine, opened
 * with the properties of the first. An operation that fails returns {@link Status#ERROR}, and each
 * client prints the cause of its first failure to standard error.
 */
public abstract class EmbeddedClient extends DB {
  private final RecordCodec codec = new RecordCodec();
  private TableKeys lastTable = new TableKeys("");
  private @Nullable SharedEngine shared;
  private @Nullable Map<String, ByteIterator> unstoredValues;
  private byte[] unstoredRecord = {};
  private boolean hasFailed;

  /** Creates a client that has no engine until {@link #init}. */
  protected EmbeddedClient() {}

  /** Returns the name of the property that holds the engine's directory. */
  protected abstract String directoryProperty();

  /** Opens the engine in {@code directory}, creating it if there is none. */
  protected abstract Engine open(Path directory);

  @Override
  public final void init() throws DBException {
    String directory = getProperties().getProperty(directoryProperty(), "").strip();
    if (directory.isEmpty()) {
      throw new DBException(
          "No directory is named for the store. Add -p " + directoryProperty() + "=PATH.");
    }
    try {
      shared = SharedEngine.acquire(Path.of(directory), this::open);
    } catch (RuntimeException e) {
      throw new DBException("Cannot open " + directory + ": " + describe(e), e);
    }
  }

  @Override
  public final void cleanup() throws DBException {
    SharedEngine held = shared;
    if (held == null) {
      return;
    }
    shared = null;
    try {
      held.release();
    } catch (RuntimeException e) {
      throw new DBException("Cannot close the store: " + describe(e), e);
    }
  }

  /** Finishes the engine's background work and returns what was written since it opened. */
  public final WriteTotals settle() {
    return engine().settle();
  }

  @Override
  public final Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    try {
      byte[] record = engine().get(table(table).key(key));
      if (record == null) {
        return Status.NOT_FOUND;
      }
      codec.decode(record, fields, result);
      return Status.OK;
    } catch (RuntimeException e) {
      return failure("read", key, e);
    }
  }

  @Override
  @SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB chose these collections.
  public final Status scan(
      String table,
      String startKey,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    try {
      TableKeys range = table(table);
      Engine engine = engine();
      engine.scan(range.key(startKey), range.end(), count, found -> result.add(row(found, fields)));
      return Status.OK;
    } catch (UnsupportedOperationException e) {
      report("scan from", startKey, e);
      return Status.NOT_IMPLEMENTED;
    } catch (RuntimeException e) {
      return failure("scan from", startKey, e);
    }
  }

  /** Sets the given fields and keeps the others, atomically. A missing record is not created. */
  @Override
  public final Status update(String table, String key, Map<String, ByteIterator> values) {
    try {
      byte[] changes = codec.encode(values);
      boolean found =
          engine().replace(table(table).key(key), old -> RecordCodec.merge(old, changes));
      return found ? Status.OK : Status.NOT_FOUND;
    } catch (RuntimeException e) {
      return failure("update", key, e);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final Status insert(String table, String key, Map<String, ByteIterator> values) {
    try {
      // YCSB retries a failed insert with the same map, whose values the first try has consumed.
      if (values != unstoredValues) {
        unstoredRecord = codec.encode(values);
        unstoredValues = values;
      }
      engine().put(table(table).key(key), unstoredRecord);
      unstoredValues = null;
      return Status.OK;
    } catch (RuntimeException e) {
      return failure("insert", key, e);
    }
  }

  @Override
  public final Status delete(String table, String key) {
    try {
      engine().delete(table(table).key(key));
      return Status.OK;
    } catch (RuntimeException e) {
      return failure("delete", key, e);
    }
  }

  private Engine engine() {
    if (shared == null) {
      throw new IllegalStateException("The client has no open store. Call init first.");
    }
    return shared.engine();
  }

  private TableKeys table(String name) {
    if (!lastTable.name().equals(name)) {
      lastTable = new TableKeys(name);
    }
    return lastTable;
  }

  @SuppressWarnings("NonApiType") // YCSB chose HashMap.
  private HashMap<String, ByteIterator> row(byte[] record, @Nullable Set<String> fields) {
    HashMap<String, ByteIterator> row = new HashMap<>();
    codec.decode(record, fields, row);
    return row;
  }

  private Status failure(String action, String key, RuntimeException cause) {
    report(action, key, cause);
    return Status.ERROR;
  }

  private void report(String action, String key, RuntimeException cause) {
    if (!hasFailed) {
      hasFailed = true;
      System.err.println("Cannot " + action + " " + key + ": " + describe(cause));
    }
  }

  private static String describe(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .map(cause -> cause.getMessage() == null ? cause.toString() : cause.getMessage())
        .collect(joining(" Caused by: "));
  }
}
