package dev.tegula.cli.ycsb.measure;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * Wraps one YCSB thread's binding, and times each call in nanoseconds. YCSB truncates its own
 * timings to microseconds, and a read may take less than one.
 */
public final class TimedClient extends DB {
  private final DB binding = PhaseMain.newBinding();
  private final Histogram latencies = MeasurementInterval.newHistogram();

  /** Creates a client, as YCSB does for each of its threads. */
  public TimedClient() {
    MeasurementInterval.CURRENT.register();
  }

  @Override
  public void init() {
    binding.setProperties(getProperties());
    try {
      binding.init();
    } catch (DBException e) {
      throw PhaseMain.abort(e); // YCSB would carry on without this thread.
    }
    MeasurementInterval.CURRENT.enter();
  }

  @Override
  public void cleanup() {
    MeasurementInterval.CURRENT.leave(binding, latencies);
    try {
      binding.cleanup();
    } catch (DBException e) {
      throw PhaseMain.abort(e); // YCSB would report a success.
    }
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    long start = System.nanoTime();
    return timed(start, binding.read(table, key, fields, result));
  }

  @Override
  @SuppressWarnings("NonApiType") // YCSB chose these collections.
  public Status scan(
      String table,
      String startKey,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    long start = System.nanoTime();
    return timed(start, binding.scan(table, startKey, count, fields, result));
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    long start = System.nanoTime();
    return timed(start, binding.update(table, key, values));
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    long start = System.nanoTime();
    return timed(start, binding.insert(table, key, values));
  }

  @Override
  public Status delete(String table, String key) {
    long start = System.nanoTime();
    return timed(start, binding.delete(table, key));
  }

  private Status timed(long start, Status status) {
    latencies.recordValue(System.nanoTime() - start);
    return status;
  }
}
