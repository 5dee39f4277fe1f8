package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkState;

import dev.tegula.jmh.StoreAdapter.Rows;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Reads per second, of uniformly chosen keys, on a store that is loaded, idle and cached. */
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 5, time = 2)
public class ReadBenchmark extends StoreBenchmark {
  private static final int ROWS = 50;
  private static final int KEYS = 100;

  /** The last key from which there are {@code ROWS} rows to read. */
  private byte[] lastFullStart = FIRST_KEY;

  /** One thread's pass over the whole store. */
  @State(Scope.Thread)
  public static class Pass {
    private @Nullable Rows rows;
    private int seen;

    /** Moves to the next row, starting over after the last. */
    Rows advance(StoreAdapter store, int records) {
      while (rows == null || !rows.next()) {
        checkState(rows == null || seen == records, "The scan saw %s of %s rows.", seen, records);
        end();
        rows = store.all();
      }
      seen++;
      return rows;
    }

    @TearDown(Level.Iteration)
    public void end() {
      if (rows != null) {
        rows.close();
      }
      rows = null;
      seen = 0;
    }
  }

  @Setup
  public void setUp() throws IOException {
    create();
    load();
    verify();
    try (Rows rows = store.all()) {
      for (int left = records; left >= ROWS && rows.next(); left--) {
        lastFullStart = rows.key();
      }
    }
  }

  @Benchmark
  public byte[] getHit() {
    byte[] key = data.presentKey();
    return data.checked(key, store.get(key));
  }

  @Benchmark
  @OperationsPerInvocation(KEYS)
  public void getAll() {
    List<byte[]> keys = Stream.generate(data::presentKey).limit(KEYS).toList();
    List<byte @Nullable []> values = store.getAll(keys);
    for (int i = 0; i < KEYS; i++) {
      data.checked(keys.get(i), values.get(i));
    }
  }

  @Benchmark
  public void getMiss() {
    checkState(store.get(data.absentKey()) == null, "The store found a key that was never put.");
  }

  /** Opens a cursor at a key, reads that row, and closes it. */
  @Benchmark
  public byte[] seek() {
    byte[] key = data.presentKey();
    try (Rows rows = store.from(key)) {
      checkState(rows.next() && Arrays.equals(rows.key(), key), "The seek missed its key.");
      return data.checked(key, rows.value());
    }
  }

  /** Opens a cursor at a key, reads 50 rows, and closes it. */
  @Benchmark
  public void seekPlus50(Blackhole sink) {
    byte[] start = data.presentKey();
    int seen = 0;
    try (Rows rows = store.from(start)) {
      for (; seen < ROWS && rows.next(); seen++) {
        sink.consume(data.checked(rows.key(), rows.value()));
      }
    }
    checkState(
        seen == ROWS || Arrays.compareUnsigned(start, lastFullStart) > 0, "The rows ended early.");
  }

  /** Reads the next row of a scan of the whole store. */
  @Benchmark
  public byte[] scan(Pass pass) {
    Rows rows = pass.advance(store, records);
    return data.checked(rows.key(), rows.value());
  }

  @TearDown
  public void tearDown() throws IOException {
    destroy();
  }
}
