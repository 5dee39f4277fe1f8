package dev.tegula.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/** A binding that stores nothing, and goes wrong as its {@code fault} property says. */
public final class FaultyClient extends DB {
  private String fault;
  private int inserts;

  public FaultyClient() {}

  @Override
  public void init() throws DBException {
    fault = getProperties().getProperty("fault", "none");
    if (fault.equals("init") || !Files.isDirectory(Path.of(getProperties().getProperty("home")))) {
      throw new DBException("no way in");
    }
  }

  @Override
  public void cleanup() throws DBException {
    if (fault.equals("cleanup")) {
      throw new DBException("no way out");
    }
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    if (++inserts != 7) {
      return Status.BATCHED_OK;
    }
    return switch (fault) {
      case "status" -> Status.SERVICE_UNAVAILABLE;
      case "exception" -> throw new IllegalStateException("a loose tile");
      case "memory" -> throw new OutOfMemoryError("no room");
      default -> Status.OK;
    };
  }

  @Override
  public Status read(String table, String key, Set<String> fields, Map<String, ByteIterator> out) {
    return Status.OK;
  }

  @Override
  @SuppressWarnings("NonApiType") // YCSB chose these collections.
  public Status scan(
      String table,
      String key,
      int count,
      Set<String> fields,
      Vector<HashMap<String, ByteIterator>> out) {
    return Status.NOT_IMPLEMENTED;
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    return Status.NOT_IMPLEMENTED;
  }

  @Override
  public Status delete(String table, String key) {
    return Status.NOT_IMPLEMENTED;
  }
}
