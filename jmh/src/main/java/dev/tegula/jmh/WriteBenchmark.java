package dev.tegula.jmh;

import dev.tegula.cli.bench.Dataset;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * Records written per second, while flushes and compactions run in the background. The store starts
 * empty. Once it holds every record, the records are overwritten.
 */
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 5, time = 2)
public class WriteBenchmark extends StoreBenchmark {
  private static final int BATCH_SIZE = 100;

  /** One thread's share of the records: with n threads, every nth. */
  @State(Scope.Thread)
  public static class Share {
    private long next;
    private int stride;

    @Setup
    public void setUp(ThreadParams threads) {
      next = threads.getThreadIndex();
      stride = threads.getThreadCount();
    }

    byte[] nextKey(Dataset data) {
      byte[] key = data.key(next % data.records());
      next += stride;
      return key;
    }
  }

  @Setup
  public void setUp() throws IOException {
    create();
  }

  @Benchmark
  public void put(Share share) {
    byte[] key = share.nextKey(data);
    store.put(key, data.value(key));
  }

  @Benchmark
  @OperationsPerInvocation(BATCH_SIZE)
  public void batch(Share share) {
    byte[][] keys = new byte[BATCH_SIZE][];
    byte[][] values = new byte[BATCH_SIZE][];
    for (int i = 0; i < BATCH_SIZE; i++) {
      keys[i] = share.nextKey(data);
      values[i] = data.value(keys[i]);
    }
    store.putAll(keys, values);
  }

  @TearDown
  public void tearDown() throws IOException {
    try {
      byte[] first = data.key(0);
      data.checked(first, store.get(first));
    } finally {
      destroy();
    }
  }
}
